-- What applications write to: the outbox, and the functions that append to it.

CREATE FUNCTION unstale.check_row(
  op text, cache_key text, value text, bytes bytea, version bigint, ttl interval
) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  broken_rule text := CASE
    WHEN cache_key IS NULL OR cache_key = '' THEN 'cache_key must not be null or empty'
    WHEN octet_length(cache_key) > 65536 THEN 'cache_key must not exceed 64 KB'
    WHEN op IS NULL OR op NOT IN ('evict', 'put', 'evict_prefix', 'evict_template', 'bloom_add')
      THEN 'op must be evict, put, evict_prefix or bloom_add'
    WHEN starts_with(cache_key, 'unstale:')
      AND NOT (op = 'evict' AND version IS NULL AND starts_with(cache_key, 'unstale:tag:'))
      THEN 'keys that start with "unstale:" belong to Unstale; only a tag may be evicted'
    WHEN version < 0 THEN 'version must not be negative'
    WHEN op = 'put' AND version IS NULL THEN 'a put needs a version'
    WHEN op = 'put' AND (value IS NULL) = (bytes IS NULL) THEN 'a put needs either value or bytes'
    WHEN op = 'bloom_add' AND value IS NULL THEN 'a bloom_add needs its item in value'
    WHEN ttl <= interval '0' THEN 'ttl must be positive'
  END;
BEGIN
  IF broken_rule IS NOT NULL THEN
    RAISE check_violation USING MESSAGE = 'unstale.outbox: ' || broken_rule;
  END IF;
  RETURN true;
END $$;

-- An append-only log: rows are never updated, and are deleted long after they were applied.
CREATE TABLE unstale.outbox (
  txid          xid8        NOT NULL DEFAULT pg_current_xact_id(),
  id            bigint      GENERATED ALWAYS AS IDENTITY,
  created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
  again         boolean     NOT NULL DEFAULT true,
  op            text        NOT NULL DEFAULT 'evict',
  cache_key     text,
  version       bigint,
  value         text,
  bytes         bytea,
  ttl           interval,
  -- Set only on rows that a retry or a replay appends. No target means every target.
  target        text,
  attempts      integer,
  failing_since timestamptz,
  PRIMARY KEY (txid, id),
  CONSTRAINT row_is_valid CHECK (unstale.check_row(op, cache_key, value, bytes, version, ttl))
) WITH (
  -- Truncation takes an exclusive lock, which standbys replay too.
  vacuum_truncate = off,
  toast.vacuum_truncate = off
);

CREATE FUNCTION unstale.evict(cache_key text, version bigint DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key, version) VALUES (cache_key, version);
END $$;

CREATE FUNCTION unstale.evict_all(cache_keys text[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key) SELECT unnest(cache_keys);
END $$;

CREATE FUNCTION unstale.put(cache_key text, value text, version bigint, ttl interval DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, value, version, ttl)
  VALUES ('put', cache_key, value, version, ttl);
END $$;

CREATE FUNCTION unstale.put(cache_key text, value jsonb, version bigint, ttl interval DEFAULT NULL)
RETURNS void LANGUAGE sql AS $$
  SELECT unstale.put(cache_key, value::text, version, ttl)
$$;

CREATE FUNCTION unstale.evict_prefix(prefix text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key) VALUES ('evict_prefix', prefix);
END $$;

CREATE FUNCTION unstale.evict_tag(tag text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key) VALUES ('unstale:tag:' || tag);
END $$;

CREATE FUNCTION unstale.bloom_add(filter_name text, item text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, value, again) VALUES ('bloom_add', filter_name, item, false);
END $$;

CREATE FUNCTION unstale.grant_writer(role_name name)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format($grants$
    GRANT USAGE ON SCHEMA unstale TO %1$I;
    GRANT INSERT (op, cache_key, value, bytes, version, ttl, again) ON unstale.outbox TO %1$I;
    GRANT EXECUTE ON FUNCTION
      unstale.check_row, unstale.evict, unstale.evict_all, unstale.evict_prefix, unstale.evict_tag,
      unstale.put(text, text, bigint, interval), unstale.put(text, jsonb, bigint, interval),
      unstale.bloom_add
    TO %1$I
  $grants$, role_name);
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA unstale FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA unstale FROM PUBLIC;
