-- The Bloom filters that each target should have, so that "unstale status" can miss one.
CREATE TABLE unstale.bloom_filter (
  target   text        NOT NULL,
  name     text        NOT NULL,
  built_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (target, name)
) WITH (vacuum_truncate = off);

REVOKE ALL ON unstale.bloom_filter FROM PUBLIC;
