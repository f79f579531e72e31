-- What applications write to: the outbox, and the functions that append to it.
--
-- Much of this runs under the caller's search_path. A function that does not set its own, which
-- takes time and prevents inlining, names the schema of each function and operator that it calls.

-- Immutable, so that the planner removes the costly checks from a UTF-8 database's plans.
CREATE FUNCTION unstale.database_is_utf8() RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT pg_catalog.getdatabaseencoding() OPERATOR(pg_catalog.=) 'UTF8'
$$;

-- Whether text can be sent to the relay, which speaks UTF-8.
CREATE FUNCTION unstale.is_unicode(content text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN pg_catalog.convert_to(content, 'UTF8') IS NOT NULL;
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
  RETURN false;
END $$;

-- Whether text may be a key or a Bloom item. The planner inlines this.
CREATE FUNCTION unstale.fits(content text) RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT pg_catalog.octet_length(content) OPERATOR(pg_catalog.<=) 65536
    AND (unstale.database_is_utf8() OR unstale.is_unicode(content))
$$;

-- The rules are not constraints of their own, because those are parsed for each statement, and
-- because PostgreSQL's errors quote the failing row, cached value and all.
CREATE FUNCTION unstale.check_rules(
  op text, cache_key text, value text, bytes bytea, version bigint, ttl interval, again boolean
) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  broken_rule text;
BEGIN
  broken_rule := CASE
    WHEN cache_key IS NULL OR cache_key = '' THEN 'cache_key must not be null or empty'
    WHEN octet_length(cache_key) > 65536 THEN 'cache_key must not exceed 64 KB'
    WHEN NOT unstale.database_is_utf8()
      AND NOT (unstale.is_unicode(cache_key) AND unstale.is_unicode(coalesce(value, '')))
      THEN 'cache_key and value must be convertible to UTF-8; put other data in bytes'
    WHEN op IS NULL OR op NOT IN ('evict', 'put', 'evict_prefix', 'evict_template', 'bloom_add', 'bloom_void')
      THEN 'op must be evict, put, evict_prefix or bloom_add'
    WHEN again IS NULL THEN 'again must be true or false'
    WHEN starts_with(cache_key, 'unstale:')
      AND NOT (op IN ('evict', 'evict_template') AND version IS NULL AND cache_key LIKE 'unstale:tag:_%')
      THEN 'keys that start with "unstale:" belong to Unstale; only a tag may be evicted, by its name'
    WHEN version < 0 THEN 'version must not be negative'
    WHEN op = 'put' AND version IS NULL THEN 'a put needs a version'
    WHEN op = 'put' AND (value IS NULL) = (bytes IS NULL) THEN 'a put needs either value or bytes'
    -- An interval of mixed signs can compare as positive and still be a negative number of seconds.
    WHEN ttl < interval '1 millisecond' OR date_part('epoch', ttl) < 0.001
      THEN 'ttl must be positive, and 1 ms at least'
    WHEN op IN ('bloom_add', 'bloom_void') AND (cache_key COLLATE "C" ~ '[^A-Za-z0-9_.:-]' OR length(cache_key) > 128)
      THEN 'the name of a Bloom filter is at most 128 letters, digits and _ . : -'
    WHEN op = 'bloom_add' AND (value IS NULL OR bytes IS NOT NULL) THEN 'a bloom_add needs its item in value'
    WHEN op = 'bloom_add' AND octet_length(value) > 65536 THEN 'the item of a bloom_add must not exceed 64 KB'
    WHEN op = 'evict_template' AND (cache_key ~ '^(unstale:tag:)?[{][^{]'
      OR cache_key !~ '^(?:[^{}]|[{][{]|[}][}]|[{][*]?[}])*$'
      OR length(cache_key) - length(regexp_replace(cache_key, '([{][{])|[{]', E'\\1', 'g')) > 32)
      THEN 'an evict_template is a literal prefix, then text with at most 32 of {} and {*}'
  END;
  IF broken_rule IS NOT NULL THEN
    RAISE check_violation USING MESSAGE = 'unstale.outbox: ' || broken_rule;
  END IF;
  RETURN true;
END $$;

-- An expression is prepared anew in each transaction, so the usual row gets a short one.
CREATE FUNCTION unstale.check_row(
  op text, cache_key text, value text, bytes bytea, version bigint, ttl interval, again boolean
) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF op OPERATOR(pg_catalog.=) 'evict' AND value IS NULL AND version IS NULL AND ttl IS NULL AND again IS NOT NULL
    AND cache_key OPERATOR(pg_catalog.<>) '' AND NOT pg_catalog.starts_with(cache_key, 'unstale:')
    AND unstale.fits(cache_key)
  THEN
    RETURN true;
  END IF;
  RETURN unstale.check_rules(op, cache_key, value, bytes, version, ttl, again);
END $$;

-- An append-only log: rows are never updated, and are deleted long after they were applied.
CREATE TABLE unstale.outbox (
  txid          xid8        NOT NULL DEFAULT pg_current_xact_id(),
  id            bigint      GENERATED ALWAYS AS IDENTITY,
  created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
  again         boolean     DEFAULT true,
  op            text        DEFAULT 'evict',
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
  CONSTRAINT row_is_valid CHECK (unstale.check_row(op, cache_key, value, bytes, version, ttl, again))
) WITH (
  -- Truncation takes an exclusive lock, which standbys replay too.
  vacuum_truncate = off,
  toast.vacuum_truncate = off
);

-- Compression would take most of a large put's time, to save space that is soon pruned.
ALTER TABLE unstale.outbox ALTER value SET STORAGE EXTERNAL, ALTER bytes SET STORAGE EXTERNAL;

CREATE FUNCTION unstale.evict(cache_key text, version bigint DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key, version) VALUES (cache_key, version);
END $$;

CREATE FUNCTION unstale.evict_all(cache_keys text[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key) SELECT pg_catalog.unnest(cache_keys);
END $$;

CREATE FUNCTION unstale.put(cache_key text, value text, version bigint, ttl interval DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, value, version, ttl)
  VALUES ('put', cache_key, value, version, ttl);
END $$;

CREATE FUNCTION unstale.put(cache_key text, value jsonb, version bigint, ttl interval DEFAULT NULL)
RETURNS void LANGUAGE sql AS $$
  SELECT unstale.put(cache_key, value::pg_catalog.text, version, ttl)
$$;

CREATE FUNCTION unstale.evict_prefix(prefix text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key) VALUES ('evict_prefix', prefix);
END $$;

CREATE FUNCTION unstale.evict_tag(tag text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key) VALUES ('unstale:tag:' OPERATOR(pg_catalog.||) tag);
END $$;

CREATE FUNCTION unstale.bloom_add(filter_name text, item text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, value, again) VALUES ('bloom_add', filter_name, item, false);
END $$;

CREATE FUNCTION unstale.grant_writer(role_name name)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- GRANT would read the name "public" as everybody.
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role_name) THEN
    RAISE undefined_object USING MESSAGE = format('role %L does not exist', role_name);
  END IF;
  EXECUTE format($grants$
    GRANT USAGE ON SCHEMA unstale TO %1$I;
    GRANT INSERT (op, cache_key, value, bytes, version, ttl, again) ON unstale.outbox TO %1$I;
    GRANT EXECUTE ON FUNCTION
      unstale.check_row, unstale.check_rules, unstale.fits, unstale.is_unicode, unstale.database_is_utf8,
      unstale.evict, unstale.evict_all, unstale.evict_prefix, unstale.evict_tag,
      unstale.put(text, text, bigint, interval), unstale.put(text, jsonb, bigint, interval),
      unstale.bloom_add
    TO %1$I
  $grants$, role_name);
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA unstale FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA unstale FROM PUBLIC;
