--
-- PostgreSQL database dump
--

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: unstale; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA unstale;

--
-- Name: bloom_add(text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.bloom_add(filter_name text, item text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, value, again) VALUES ('bloom_add', filter_name, item, false);
END $$;

--
-- Name: catch_up(jsonb, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.catch_up(definition jsonb, missed text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, again)
  SELECT definition #>> '{sweep,0}', definition #>> '{sweep,1}', true WHERE missed IS NOT NULL
  UNION ALL
  SELECT 'bloom_void', definition ->> 'bloom', false WHERE missed = 'arrivals' AND definition ->> 'bloom' IS NOT NULL;
END $$;

--
-- Name: check_row(text, text, text, bytea, bigint, interval, boolean); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.check_row(op text, cache_key text, value text, bytes bytea, version bigint, ttl interval, again boolean) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
  IF op OPERATOR(pg_catalog.=) 'evict' AND value IS NULL AND version IS NULL AND ttl IS NULL AND again IS NOT NULL
    AND cache_key OPERATOR(pg_catalog.<>) '' AND NOT pg_catalog.starts_with(cache_key, 'unstale:')
    AND unstale.fits(cache_key)
  THEN
    RETURN true;
  END IF;
  RETURN unstale.check_rules(op, cache_key, value, bytes, version, ttl, again);
END $$;

--
-- Name: check_rules(text, text, text, bytea, bigint, interval, boolean); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.check_rules(op text, cache_key text, value text, bytes bytea, version bigint, ttl interval, again boolean) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
END $_$;

--
-- Name: compile_template(regclass, text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.compile_template(tbl regclass, template text, row_name text, OUT expression text, OUT pattern text, OUT columns text[]) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  token       text;
  column_name text;
  output      text;
  literal     text := '';
  parts       text[] := '{}';
  fields      text[] := '{}';
BEGIN
  IF octet_length(template) > 1000 THEN
    RAISE program_limit_exceeded USING MESSAGE = 'a template must not exceed 1000 bytes';
  END IF;
  pattern := '';
  columns := '{}';
  FOR token IN
    SELECT m[1] FROM regexp_matches(template, '[{][{]|[}][}]|[{]"(?:[^"]|"")+"[}]|[{][^{}]+[}]|[^{}]+|.', 'g') m
  LOOP
    IF token IN ('{', '}') THEN
      RAISE invalid_parameter_value USING MESSAGE = format(
        'template %L has a stray %s. Write {column} for a value, and {{ or }} for a brace', template, token);
    ELSIF token = '{{' OR left(token, 1) <> '{' THEN
      literal := literal || CASE WHEN token IN ('{{', '}}') THEN left(token, 1) ELSE token END;
      pattern := pattern || token;
      CONTINUE;
    END IF;
    column_name := coalesce(replace(substring(token FROM '^."(.+)".$'), '""', '"'), right(left(token, -1), -1));
    output := unstale.output_function(tbl, column_name);
    columns := columns || column_name;
    fields := fields || format('%s.%I', row_name, column_name);
    parts := parts || quote_literal(nullif(literal, '')) || format(CASE output
      WHEN 'boolout' THEN $b$CASE concat(%s) WHEN 't' THEN 'true' ELSE 'false' END$b$
      WHEN 'bpcharout' THEN 'rtrim(concat(%s))'
      ELSE '%s' END, fields[cardinality(fields)]);
    literal := '';
    pattern := pattern || CASE WHEN unstale.may_hold_colon(output::name) THEN '{*}' ELSE '{}' END;
  END LOOP;
  IF cardinality(columns) > 10 THEN
    RAISE program_limit_exceeded USING MESSAGE = 'a template must not have more than 10 placeholders';
  END IF;
  expression := format('(CASE WHEN num_nulls(%s) = 0 THEN concat(%s) END COLLATE "C")',
    coalesce(nullif(array_to_string(fields, ', '), ''), 'true'),
    array_to_string(parts || quote_literal(nullif(literal, '')), ', '));
END $_$;

--
-- Name: compile_tracker(regclass, text, text, text[], text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.compile_tracker(tbl regclass, template text, kind text, when_changed text[], bloom text, bloom_item text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET quote_all_identifiers TO 'off'
    AS $_$
DECLARE
  key_template text := CASE kind WHEN 'tag' THEN 'unstale:tag:' ELSE '' END || template;
  op           text := CASE kind WHEN 'prefix' THEN 'evict_prefix' ELSE 'evict' END;
  old_key      record := unstale.compile_template(tbl, key_template, 'old');
  new_key      record := unstale.compile_template(tbl, key_template, 'new');
  pattern      text := new_key.pattern || CASE kind WHEN 'prefix' THEN '{*}' ELSE '' END;
  item         text := coalesce(bloom_item, CASE WHEN bloom IS NOT NULL AND cardinality(new_key.columns) = 1
    THEN format('{%I}', new_key.columns[1]) END);
  old_item     record := unstale.compile_template(tbl, coalesce(item, '-'), 'old');
  new_item     record := unstale.compile_template(tbl, coalesce(item, '-'), 'new');
  columns      text[] := ARRAY(SELECT DISTINCT unnest(new_key.columns || new_item.columns || when_changed) ORDER BY 1);
  outputs      jsonb := (SELECT jsonb_object_agg(coalesce(c, ''), unstale.output_function(tbl, c)) FROM unnest(columns) c);
  -- Rows are compared as text, because not every type has an equality operator.
  old_image    text := format('concat(ROW(%s))', (SELECT string_agg('old.' || quote_ident(c), ', ') FROM unnest(columns) c));
  new_image    text := format('concat(ROW(%s))', (SELECT string_agg('new.' || quote_ident(c), ', ') FROM unnest(columns) c));
  definition   jsonb := (
    SELECT jsonb_build_object('schema', nspname, 'table', relname, 'template', template, 'kind', kind,
      'when_changed', when_changed, 'bloom', bloom, 'bloom_item', item, 'columns', coalesce(outputs, '{}'),
      'sweep', CASE WHEN new_key.columns = '{}' THEN ARRAY[op, replace(replace(key_template, '{{', '{'), '}}', '}')]
        ELSE ARRAY['evict_template', pattern] END)
    FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = tbl);
  -- The statements for one row, for an INSERT or DELETE, and for an UPDATE.
  evict        text[];
  feed         text[];
BEGIN
  IF (bloom IS NULL) <> (item IS NULL) OR (bloom IS NOT NULL AND new_item.columns = '{}') THEN
    RAISE invalid_parameter_value USING MESSAGE =
      $$name the filter and its item, such as bloom => 'products', bloom_item => '{shop}:{id}'$$;
  END IF;

  -- The last condition drops a NULL key, and one that a value has turned into Unstale's own.
  evict := ARRAY(SELECT format($$INSERT INTO unstale.outbox (op, cache_key)
    SELECT DISTINCT ON (key) CASE WHEN unstale.fits(key) THEN %L ELSE 'evict_template' END,
      CASE WHEN unstale.fits(key) THEN key ELSE unstale.covering_pattern(key, %L) END
    FROM (%s) keys (key) WHERE starts_with(key, 'unstale:') = %L;$$, op, pattern, query, kind = 'tag')
  FROM unnest(ARRAY[
    'SELECT unnest(row_keys) COLLATE "C"',
    format('SELECT %s FROM changed new OFFSET 0', new_key.expression),
    format(CASE WHEN when_changed IS NULL
      THEN 'SELECT %s FROM replaced old UNION ALL SELECT %s FROM changed new OFFSET 0'
      -- Both transition tables are in the same order, so a row that did not change makes a pair.
      ELSE 'SELECT key FROM (SELECT row_number() OVER (), %1$s, %3$s FROM replaced old
        UNION ALL SELECT row_number() OVER (), %2$s, %4$s FROM changed new) images (place, key, image)
        GROUP BY place, key, image HAVING count(*) = 1' END,
      old_key.expression, new_key.expression, old_image, new_image)]) query);

  feed := ARRAY(SELECT format($$INSERT INTO unstale.outbox (op, cache_key, value, again)
    SELECT 'bloom_add', %L, item, false FROM (%s) items (item) WHERE unstale.fits(item);$$, bloom, query)
  FROM unnest(ARRAY[
    'SELECT row_item',
    format($$SELECT DISTINCT %s FROM changed new WHERE TG_OP = 'INSERT'$$, new_item.expression),
    format('SELECT %s FROM changed new EXCEPT SELECT %s FROM replaced old',
      new_item.expression, old_item.expression)]) query
  WHERE bloom IS NOT NULL);

  RETURN format($$-- %s
#variable_conflict use_column
DECLARE
  row_keys text[];
  row_item text;
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    PERFORM unstale.catch_up(%1$L, 'departures');
    RETURN NULL;
  END IF;
  -- Only reads belong in this block: a subtransaction that writes takes a transaction id.
  BEGIN
    IF TG_LEVEL = 'STATEMENT' THEN
      PERFORM %2$s FROM changed new WHERE false;
    ELSIF %3$s OR TG_OP <> 'UPDATE' THEN
      row_keys := ARRAY[%4$s, %5$s];
      row_item := %6$s;
    ELSE
      RETURN NULL;
    END IF;
  EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    PERFORM unstale.catch_up(%1$L, 'arrivals');
    RETURN NULL;
  END;
  IF TG_LEVEL = 'ROW' THEN
    %7$s
    %8$s
  ELSIF TG_OP <> 'UPDATE' THEN
    %9$s
    %10$s
  ELSE
    %11$s
    %12$s
  END IF;
  RETURN NULL;
END$$,
    definition, new_image, CASE WHEN when_changed IS NULL THEN 'true' ELSE old_image || ' <> ' || new_image END,
    old_key.expression, new_key.expression,
    CASE WHEN bloom IS NULL THEN 'NULL' ELSE format('nullif(%s, %s)', new_item.expression, old_item.expression) END,
    evict[1], feed[1], evict[2], feed[2], evict[3], feed[3]);
END $_$;

--
-- Name: covering_pattern(text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.covering_pattern(cache_key text, whole_template text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
DECLARE
  head text := left(cache_key, 8000);
BEGIN
  RETURN CASE WHEN unstale.is_unicode(head) THEN replace(replace(head, '{', '{{'), '}', '}}') || '{*}'
    ELSE whole_template END;
END $$;

--
-- Name: database_is_utf8(); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.database_is_utf8() RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
  SELECT pg_catalog.getdatabaseencoding() OPERATOR(pg_catalog.=) 'UTF8'
$$;

--
-- Name: drop_trackers(name[]); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.drop_trackers(doomed name[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET client_min_messages TO 'warning'
    AS $$
DECLARE
  unwanted unstale.tracker;
BEGIN
  FOR unwanted IN
    SELECT * FROM unstale.tracker
    WHERE name = ANY (doomed) OR (root IS NULL AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgfoid = id)
      AND name NOT IN (SELECT t.tracker FROM unstale.tracked t))
  LOOP
    PERFORM unstale.catch_up(unwanted.definition, unstale.missed(layout, unstale.layout(unwanted)))
    FROM unstale.watched WHERE id = unwanted.id;
    EXECUTE format('DROP FUNCTION IF EXISTS unstale.%I CASCADE', unwanted.name);
  END LOOP;
END $$;

--
-- Name: evict(text, bigint); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.evict(cache_key text, version bigint DEFAULT NULL::bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key, version) VALUES (cache_key, version);
END $$;

--
-- Name: evict_all(text[]); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.evict_all(cache_keys text[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key) SELECT pg_catalog.unnest(cache_keys);
END $$;

--
-- Name: evict_prefix(text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.evict_prefix(prefix text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key) VALUES ('evict_prefix', prefix);
END $$;

--
-- Name: evict_tag(text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.evict_tag(tag text) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO unstale.outbox (cache_key) VALUES ('unstale:tag:' OPERATOR(pg_catalog.||) tag);
END $$;

--
-- Name: family(regclass); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.family(tbl regclass) RETURNS oid[]
    LANGUAGE sql STABLE
    AS $$
  WITH RECURSIVE member (rel, depth) AS (
    SELECT tbl::oid, 0 UNION SELECT inhrelid, depth + 1 FROM member JOIN pg_inherits ON inhparent = rel)
  SELECT ARRAY(SELECT rel FROM member GROUP BY rel ORDER BY max(depth), rel)
$$;

--
-- Name: figures(text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.figures(target_name text, OUT backlog bigint, OUT backlog_estimated boolean, OUT lag_micros bigint, OUT retries bigint, OUT retries_estimated boolean, OUT dead_letters bigint, OUT dead_letters_estimated boolean, OUT outbox_bytes bigint, OUT alarmed boolean, OUT broken_templates bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  max_rows CONSTANT integer := 50000;
  max_jobs CONSTANT integer := 10000;
  -- A target that no relay has served yet has everything before it.
  saved    CONSTANT pg_snapshot :=
    coalesce((SELECT applied FROM unstale.target WHERE name = target_name), '1:1:');
  ranges   CONSTANT record := unstale.ranges_since(saved);
  oldest   timestamptz;
  percent  real;
BEGIN
  SELECT count(*) = max_rows, count(*) FILTER (WHERE ours), min(created_at) FILTER (WHERE ours)
  INTO backlog_estimated, backlog, oldest
  FROM unstale.scan(ranges.from_txids, ranges.after_ids, ranges.before_txids, max_rows),
    LATERAL (SELECT coalesce(target, target_name) = target_name) t (ours);
  IF backlog_estimated THEN
    percent := unstale.sample_percent('unstale.outbox');
    SELECT greatest(backlog, count(*) * 100 / percent), least(oldest, min(created_at)) INTO backlog, oldest
    FROM unstale.outbox TABLESAMPLE SYSTEM (percent) REPEATABLE (0)
    WHERE NOT pg_visible_in_snapshot(txid, saved) AND coalesce(target, target_name) = target_name;
  END IF;
  lag_micros := greatest(0, extract(epoch FROM clock_timestamp() - oldest) * 1000000);

  SELECT count(*), count(*) = max_jobs INTO retries, retries_estimated
  FROM (SELECT FROM unstale.retry WHERE target = target_name LIMIT max_jobs) first_jobs;
  IF retries_estimated THEN
    percent := unstale.sample_percent('unstale.retry');
    SELECT greatest(retries, count(*) * 100 / percent) INTO retries
    FROM unstale.retry TABLESAMPLE SYSTEM (percent) REPEATABLE (0) WHERE target = target_name;
  END IF;

  SELECT count(*), count(*) = max_jobs INTO dead_letters, dead_letters_estimated
  FROM (SELECT FROM unstale.dead_letter WHERE target = target_name LIMIT max_jobs) first_jobs;
  IF dead_letters_estimated THEN
    percent := unstale.sample_percent('unstale.dead_letter');
    SELECT greatest(dead_letters, count(*) * 100 / percent) INTO dead_letters
    FROM unstale.dead_letter TABLESAMPLE SYSTEM (percent) REPEATABLE (0) WHERE target = target_name;
  END IF;

  outbox_bytes := pg_total_relation_size('unstale.outbox');
  alarmed := EXISTS (SELECT FROM unstale.target WHERE name = target_name AND alarm IS NOT NULL);
  broken_templates := (SELECT count(*) FROM unstale.tracked WHERE problem IS NOT NULL);
END $$;

--
-- Name: fingerprint(text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.fingerprint(op text, cache_key text) RETURNS bytea
    LANGUAGE sql STABLE
    AS $$
  SELECT pg_catalog.sha256(pg_catalog.convert_to(pg_catalog.concat(op, ' ', cache_key), 'UTF8'))
$$;

--
-- Name: fits(text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.fits(content text) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  SELECT pg_catalog.octet_length(content) OPERATOR(pg_catalog.<=) 65536
    AND (unstale.database_is_utf8() OR unstale.is_unicode(content))
$$;

--
-- Name: grant_relay(name); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.grant_relay(role_name name) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  PERFORM unstale.grant_writer(role_name);
  EXECUTE format($grants$
    GRANT SELECT ON ALL TABLES IN SCHEMA unstale TO %1$I;
    GRANT INSERT, UPDATE, DELETE ON
      unstale.outbox, unstale.log, unstale.live_log, unstale.target, unstale.milestone,
      unstale.pruned, unstale.retry, unstale.dead_letter, unstale.sweep, unstale.bloom_filter,
      unstale.watched
    TO %1$I;
    GRANT EXECUTE ON FUNCTION
      unstale.fingerprint, unstale.open_log, unstale.scan, unstale.read_keys, unstale.read_rows,
      unstale.prune, unstale.sample_percent, unstale.ranges_since, unstale.figures,
      unstale.family, unstale.may_hold_colon, unstale.layout, unstale.catch_up, unstale.missed, unstale.watch
    TO %1$I
  $grants$, role_name);
END $_$;

--
-- Name: grant_writer(name); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.grant_writer(role_name name) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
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
END $_$;

--
-- Name: install_tracker(regclass, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.install_tracker(tbl regclass, source text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
  family       oid[] := unstale.family(tbl);
  by_statement boolean := NOT EXISTS (
    SELECT FROM pg_inherits WHERE inhrelid = ANY (family) AND inhparent <> ALL (family));
  tracker      text := '';
  member       record;
BEGIN
  -- A table that was renamed away keeps its tracker, and with it the first choice of name.
  WHILE tracker = '' OR to_regproc('unstale.' || tracker) IS NOT NULL LOOP
    tracker := 'track_' || left(encode(sha256(convert_to(tracker || source, 'UTF8')), 'hex'), 12);
  END LOOP;
  -- Most settings fix how values are spelled. The last two keep a plan that was made for a large
  -- statement from slowing every small one after it.
  EXECUTE format($create$
    CREATE FUNCTION unstale.%1$s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
    SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO'
    SET IntervalStyle = 'iso_8601' SET extra_float_digits = 1 SET bytea_output = 'hex' SET lc_monetary = 'C'
    SET quote_all_identifiers = off SET jit = off SET enable_hashagg = off AS %2$L;
    ALTER FUNCTION unstale.%1$s OWNER TO %3$s;
    REVOKE ALL ON FUNCTION unstale.%1$s FROM PUBLIC
  $create$, tracker, source, (SELECT relowner::regrole FROM pg_class WHERE oid = 'unstale.outbox'::regclass));

  FOR member IN
    SELECT rel::regclass, relkind, relispartition, relowner::regrole
    FROM unnest(family) WITH ORDINALITY f (rel, place) JOIN pg_class ON oid = rel ORDER BY place
  LOOP
    -- A new partition copies the row trigger, with the rights of whoever adds it.
    IF member.relkind = 'p' THEN
      EXECUTE format('GRANT EXECUTE ON FUNCTION unstale.%s TO %s', tracker, member.relowner);
    END IF;
    EXECUTE format($triggers$
      CREATE TRIGGER unstale_%1$s_truncate AFTER TRUNCATE ON %2$s EXECUTE FUNCTION unstale.%1$s(%3$s);
      ALTER TABLE ONLY %2$s ENABLE ALWAYS TRIGGER unstale_%1$s_truncate
    $triggers$, tracker, member.rel, CASE WHEN member.rel = tbl THEN 'root' END);
    IF by_statement THEN
      EXECUTE format($triggers$
        CREATE TRIGGER unstale_%1$s_insert AFTER INSERT ON %2$s
          REFERENCING NEW TABLE changed EXECUTE FUNCTION unstale.%1$s();
        CREATE TRIGGER unstale_%1$s_update AFTER UPDATE ON %2$s
          REFERENCING OLD TABLE replaced NEW TABLE changed EXECUTE FUNCTION unstale.%1$s();
        CREATE TRIGGER unstale_%1$s_delete AFTER DELETE ON %2$s
          REFERENCING OLD TABLE changed EXECUTE FUNCTION unstale.%1$s()
      $triggers$, tracker, member.rel);
    END IF;
    IF member.rel = tbl OR NOT member.relispartition THEN
      EXECUTE format($trigger$
        CREATE TRIGGER unstale_%1$s_row AFTER INSERT OR UPDATE OR DELETE ON %2$s
          FOR EACH ROW EXECUTE FUNCTION unstale.%1$s()
      $trigger$, tracker, member.rel);
    END IF;
    EXECUTE format('ALTER TABLE ONLY %2$s ENABLE %3$s TRIGGER unstale_%1$s_row', tracker, member.rel,
      CASE WHEN by_statement AND member.relkind = 'r' THEN 'REPLICA' ELSE 'ALWAYS' END);
  END LOOP;
  INSERT INTO unstale.watched SELECT id, unstale.layout(t) FROM unstale.tracker t WHERE name = tracker
  ON CONFLICT (id) DO UPDATE SET layout = excluded.layout;
END $_$;

--
-- Name: is_unicode(text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.is_unicode(content text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
  RETURN pg_catalog.convert_to(content, 'UTF8') IS NOT NULL;
EXCEPTION WHEN character_not_in_repertoire OR untranslatable_character THEN
  RETURN false;
END $$;

--
-- Name: tracker; Type: VIEW; Schema: unstale; Owner: -
--

CREATE VIEW unstale.tracker AS
 SELECT t.id,
    t.name,
    t.definition,
    t.root,
    ( SELECT c.oid
           FROM (pg_class c
             JOIN pg_namespace n ON ((n.oid = c.relnamespace)))
          WHERE ((n.nspname = ((t.definition ->> 'schema'::text))::name) AND (c.relname = ((t.definition ->> 'table'::text))::name) AND (c.relkind = ANY (ARRAY['r'::"char", 'p'::"char"])))) AS namesake
   FROM ( SELECT p.oid AS id,
            p.proname AS name,
            (substr(split_part(p.prosrc, chr(10), 1), 4))::jsonb AS definition,
            ( SELECT min(g.tgrelid) AS min
                   FROM pg_depend d,
                    LATERAL ( SELECT pg_trigger.tgrelid
                           FROM pg_trigger
                          WHERE ((pg_trigger.oid = d.objid) AND (pg_trigger.tgnargs = 1))
                         OFFSET 0) g
                  WHERE ((d.refclassid = ('pg_proc'::regclass)::oid) AND (d.refobjid = p.oid) AND (d.classid = ('pg_trigger'::regclass)::oid))) AS root
           FROM (pg_proc p
             JOIN pg_namespace n ON ((n.oid = p.pronamespace)))
          WHERE ((n.nspname = 'unstale'::name) AND (p.proname ~ '^track_[0-9a-f]{12}$'::text))
         OFFSET 0) t;

--
-- Name: layout(unstale.tracker); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.layout(tracker unstale.tracker) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  RETURN jsonb_build_object(
    'namesake', tracker.namesake,
    'built_at', (SELECT extract(epoch FROM max(built_at)) FROM unstale.bloom_filter
      WHERE name = tracker.definition ->> 'bloom'),
    'columns', (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid = tracker.root),
    'members', (
      SELECT coalesce(jsonb_object_agg(rel, jsonb_build_object(
        'file', c.relfilenode,
        -- What changes the log id has also emptied every unlogged table.
        'log', CASE WHEN c.relpersistence = 'u' THEN (SELECT id FROM unstale.log) END,
        'parents', ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = rel ORDER BY 1),
        'triggers', g.xmins, 'sees_truncate', g.sees_truncate)), '{}')
      FROM unnest(unstale.family(tracker.root)) rel,
        LATERAL (SELECT relfilenode, relpersistence FROM pg_class WHERE oid = rel OFFSET 0) c,
        LATERAL (
          SELECT sum(xmin::text::bigint), bool_or(tgtype = 32) FROM pg_trigger
          WHERE tgrelid = rel AND tgfoid = tracker.id
        ) g (xmins, sees_truncate)));
END $$;

--
-- Name: lock_for_tracking(regclass, boolean); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.lock_for_tracking(tbl regclass, dropping boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  lacking regrole := (
    SELECT min(relowner) FROM pg_class
    WHERE oid IN (tbl, 'unstale.outbox'::regclass) AND NOT pg_has_role(relowner, 'USAGE'));
BEGIN
  IF lacking IS NOT NULL THEN
    RAISE insufficient_privilege USING MESSAGE = format(
      'tracking needs the rights of the owners of %s and of the outbox. Run: GRANT %s TO %I',
      tbl, lacking, current_user);
  END IF;
  EXECUTE format('LOCK %s IN %s EXCLUSIVE MODE', tbl, CASE WHEN dropping THEN 'ACCESS' ELSE 'SHARE ROW' END);
EXCEPTION WHEN lock_not_available THEN
  RAISE lock_not_available USING MESSAGE = format(
    'lock timeout: another transaction holds %s, so nothing was changed. Try again when it has ended', tbl);
END $$;

--
-- Name: may_hold_colon(name); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.may_hold_colon(output name) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
  SELECT output OPERATOR(pg_catalog.<>) ALL ('{int2out, int4out, int8out, oidout, numeric_out, float4out,
    float8out, cash_out, boolout, uuid_out, date_out, interval_out, byteaout}')
$$;

--
-- Name: missed(jsonb, jsonb); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.missed(earlier jsonb, later jsonb) RETURNS text
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  WITH member AS (
    SELECT rel::oid, former, present
    FROM jsonb_each(earlier -> 'members') e (rel, former)
      FULL JOIN jsonb_each(later -> 'members') l (rel, present) USING (rel)
  ), attached AS (
    -- ATTACH updates the catalog row of every column but the system's, such as number -1. A table
    -- that was created as a partition has had its row trigger from the start.
    SELECT FROM member WHERE former IS NULL AND NOT EXISTS (
      SELECT FROM pg_attribute own JOIN pg_attribute builtin USING (attrelid)
      WHERE attrelid = rel AND own.attnum > 0 AND builtin.attnum = -1
        AND own.xmin = builtin.xmin AND own.cmin = builtin.cmin)
  )
  SELECT min(CASE
    WHEN present IS NULL THEN 'departures'
    WHEN former IS NULL AND EXISTS (TABLE attached) AND pg_relation_size(rel) > 0 THEN 'arrivals'
    -- A table's first file has the table's own number, until it is truncated or rewritten.
    WHEN former IS NULL THEN CASE WHEN (present ->> 'file')::oid NOT IN (rel, 0) THEN 'departures' END
    WHEN present -> 'triggers' <> former -> 'triggers' THEN 'arrivals'
    WHEN present -> 'file' <> former -> 'file' AND earlier -> 'columns' <> later -> 'columns' THEN 'arrivals'
    WHEN present -> 'file' <> former -> 'file' AND present -> 'sees_truncate' <> 'true' THEN 'departures'
    WHEN present ->> 'log' <> former ->> 'log' THEN 'departures'
  END)
  FROM member
$$;

--
-- Name: open_log(); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.open_log() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  restored boolean;
BEGIN
  -- A restore copies written_by, but writes the row with another transaction.
  SELECT xmin <> xid(written_by) INTO restored FROM unstale.log FOR UPDATE;
  -- pg_restore builds indexes last.
  IF NOT FOUND OR to_regclass('unstale.outbox_pkey') IS NULL THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'schema unstale is only partly restored';
  END IF;

  IF restored THEN
    UPDATE unstale.outbox SET txid = '3' WHERE txid <> '3';
    UPDATE unstale.target SET applied = '4:4:', repeated = '4:4:', applied_before = NULL;
    UPDATE unstale.sweep SET ended_txid = '3' WHERE ended_txid IS NOT NULL;
    UPDATE unstale.pruned SET txid = DEFAULT, id = DEFAULT WHERE only_row;
    DELETE FROM unstale.milestone WHERE true;
    DELETE FROM unstale.watched WHERE true;
    UPDATE unstale.log SET previous_id = NULL, id = DEFAULT, written_by = DEFAULT WHERE only_row;
  ELSIF NOT EXISTS (SELECT FROM unstale.log JOIN unstale.live_log USING (id)) THEN
    UPDATE unstale.target SET applied_before = applied WHERE true;
    UPDATE unstale.log SET previous_id = id, id = DEFAULT, written_by = DEFAULT WHERE only_row;
  ELSE
    RETURN;
  END IF;
  UPDATE unstale.target SET lease_until = DEFAULT WHERE true;
  DELETE FROM unstale.live_log WHERE true;
  INSERT INTO unstale.live_log SELECT id FROM unstale.log;
END $$;

--
-- Name: output_function(regclass, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.output_function(tbl regclass, column_name text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  outputs jsonb := (
    SELECT coalesce(jsonb_object_agg(attname, proname), '{}')
    FROM pg_attribute JOIN pg_type y ON y.oid = atttypid JOIN pg_proc p ON p.oid = typoutput
    WHERE attrelid = tbl AND attnum > 0 AND attgenerated <> 'v');
BEGIN
  IF outputs ->> column_name IS NULL THEN
    RAISE undefined_column USING MESSAGE = format('%s has no stored column %L. Its columns are: %s',
      tbl, column_name, (SELECT string_agg(name, ', ' ORDER BY name) FROM jsonb_object_keys(outputs) name));
  END IF;
  RETURN outputs ->> column_name;
END $$;

--
-- Name: prune(integer); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.prune(max_rows integer) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
  mark    unstale.pruned;
  cutoff  unstale.milestone;
  below   xid8;
  deleted integer;
BEGIN
  -- A new term takes this lock as it sets "repairing", so nothing is pruned under a repair.
  SELECT * INTO mark FROM unstale.pruned FOR UPDATE SKIP LOCKED;
  IF NOT FOUND OR EXISTS (SELECT FROM unstale.target WHERE repairing)
    OR NOT EXISTS (SELECT FROM unstale.log l JOIN unstale.live_log USING (id) WHERE l.xmin = xid(l.written_by))
  THEN
    RETURN 0;
  END IF;

  SELECT * INTO cutoff FROM unstale.milestone
  WHERE taken_at <= (SELECT min(applied_at - retention) FROM unstale.target)
  ORDER BY taken_at DESC LIMIT 1;
  IF NOT FOUND THEN
    RETURN 0;
  END IF;
  SELECT least(pg_snapshot_xmin(cutoff.snapshot), pg_snapshot_xmin(repeated)) INTO below
  FROM unstale.target ORDER BY 1 LIMIT 1;

  WITH doomed AS (
    SELECT count(*) AS size, array_agg(ctid) AS ctids, array_agg(txid) AS txids, array_agg(id) AS ids
    FROM (
      SELECT ctid, txid, id,
        sum(pg_column_size(cache_key) + coalesce(pg_column_size(value), 0) + coalesce(pg_column_size(bytes), 0))
          OVER (ORDER BY txid, id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
      FROM unstale.outbox
      WHERE (txid, id) > (mark.txid, mark.id) AND txid < below
      ORDER BY txid, id LIMIT max_rows
    ) oldest
    WHERE coalesce(bytes_before, 0) < 16777216
  ), gone AS (
    DELETE FROM unstale.outbox WHERE ctid = ANY ((SELECT ctids FROM doomed)::tid[])
  )
  UPDATE unstale.pruned
  SET txid = txids[size], id = ids[size], until = greatest(until, cutoff.taken_at)
  FROM doomed WHERE size > 0
  RETURNING size INTO deleted;

  DELETE FROM unstale.milestone WHERE taken_at < cutoff.taken_at;
  RETURN coalesce(deleted, 0);
END $$;

--
-- Name: put(text, jsonb, bigint, interval); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.put(cache_key text, value jsonb, version bigint, ttl interval DEFAULT NULL::interval) RETURNS void
    LANGUAGE sql
    AS $$
  SELECT unstale.put(cache_key, value::pg_catalog.text, version, ttl)
$$;

--
-- Name: put(text, text, bigint, interval); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.put(cache_key text, value text, version bigint, ttl interval DEFAULT NULL::interval) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, value, version, ttl)
  VALUES ('put', cache_key, value, version, ttl);
END $$;

--
-- Name: ranges_since(pg_snapshot); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.ranges_since(applied pg_snapshot, OUT from_txids xid8[], OUT after_ids bigint[], OUT before_txids xid8[]) RETURNS record
    LANGUAGE sql STABLE
    AS $$
  WITH present AS (
    SELECT pg_current_snapshot() AS snapshot
  ), stop AS (
    SELECT txid FROM present, pg_snapshot_xip(snapshot) txid WHERE txid >= pg_snapshot_xmax(applied)
    UNION ALL
    SELECT pg_snapshot_xmax(snapshot) FROM present
  ), span (first, before) AS (
    SELECT txid, (txid::text::numeric + 1)::text::xid8
    FROM present, pg_snapshot_xip(applied) txid WHERE pg_visible_in_snapshot(txid, snapshot)
    UNION ALL
    SELECT coalesce((lag(txid::text::numeric) OVER (ORDER BY txid) + 1)::text::xid8, pg_snapshot_xmax(applied)), txid
    FROM stop
  )
  SELECT array_agg(first), array_agg(0::bigint), array_agg(before)
  FROM (SELECT * FROM span WHERE first < before ORDER BY first) in_order
$$;

--
-- Name: read_keys(xid8[], bigint[], xid8[], integer, boolean); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.read_keys(from_txids xid8[], after_ids bigint[], before_txids xid8[], max_rows integer, repeating boolean, OUT scanned bigint, OUT plain bigint, OUT keys text, OUT others text, OUT last_txid xid8, OUT last_id bigint, OUT age_micros bigint) RETURNS record
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '2s'
    AS $$
BEGIN
  SELECT count(*),
    count(plain_key),
    string_agg(plain_key, E'\n'),
    string_agg(concat(txid, ' ', id), ' ') FILTER (WHERE plain_key IS NULL AND (again OR NOT repeating)),
    (array_agg(txid))[max_rows],
    (array_agg(id))[max_rows],
    extract(epoch FROM clock_timestamp() - min(created_at)) * 1000000
  INTO scanned, plain, keys, others, last_txid, last_id, age_micros
  FROM (
    SELECT txid, id, again, created_at,
      CASE WHEN op = 'evict' AND version IS NULL AND target IS NULL AND octet_length(cache_key) <= 512
        AND (again OR NOT repeating) THEN cache_key END AS plain_key
    FROM unstale.scan(from_txids, after_ids, before_txids, max_rows)
    OFFSET 0
  ) page;
END $$;

--
-- Name: read_rows(xid8[], bigint[], xid8[], integer, boolean, integer, text, integer); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.read_rows(from_txids xid8[], after_ids bigint[], before_txids xid8[], max_rows integer, repeating boolean, max_bytes integer, reader text, rows_per_range integer DEFAULT NULL::integer) RETURNS TABLE(txid xid8, id bigint, op text, cache_key text, version bigint, value text, bytes bytea, ttl_millis bigint, again boolean, age_micros bigint, attempts integer, failing_since text, is_full boolean)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET lock_timeout TO '2s'
    AS $$
BEGIN
  RETURN QUERY
  SELECT p.txid, p.id, CASE WHEN p.wanted THEN p.op END, p.cache_key, p.version,
    CASE WHEN p.value_size > 0 OR p.value = '' THEN p.value END,
    CASE WHEN p.value_size > 0 OR p.bytes = '' THEN p.bytes END,
    CASE WHEN p.ttl IS NOT NULL
      THEN (date_part('epoch', least(p.ttl, interval '10 years')) * 1000)::bigint END,
    p.again, (date_part('epoch', now() - p.created_at) * 1000000)::bigint,
    p.attempts, CASE WHEN p.failing_since IS NOT NULL THEN to_json(p.failing_since) #>> '{}' END,
    p.total >= max_bytes
  FROM (
    SELECT o.*, w.wanted, v.value_size,
      sum(octet_length(o.cache_key) + v.value_size) OVER (ROWS UNBOUNDED PRECEDING) AS total
    FROM unstale.scan(from_txids, after_ids, before_txids, max_rows, rows_per_range) o,
      LATERAL (SELECT (o.again OR NOT repeating) AND coalesce(o.target, reader) = reader) w (wanted),
      LATERAL (SELECT coalesce(octet_length(o.value), 0) + coalesce(octet_length(o.bytes), 0)) s (size),
      LATERAL (SELECT CASE WHEN w.wanted AND s.size <= 8388608 THEN s.size ELSE 0 END) v (value_size)
  ) p
  WHERE p.total - octet_length(p.cache_key) - p.value_size < max_bytes;
END $$;

--
-- Name: sample_percent(regclass); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.sample_percent(rel regclass) RETURNS real
    LANGUAGE sql STABLE
    AS $$
  SELECT least(100, 100.0 * 1000 * current_setting('block_size')::int / greatest(pg_relation_size(rel), 1))::real
$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: outbox; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.outbox (
    txid xid8 DEFAULT pg_current_xact_id() NOT NULL,
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    again boolean DEFAULT true,
    op text DEFAULT 'evict'::text,
    cache_key text,
    version bigint,
    value text,
    bytes bytea,
    ttl interval,
    target text,
    attempts integer,
    failing_since timestamp with time zone,
    CONSTRAINT row_is_valid CHECK (unstale.check_row(op, cache_key, value, bytes, version, ttl, again))
)
WITH (vacuum_truncate=off, toast.vacuum_truncate=off);
ALTER TABLE ONLY unstale.outbox ALTER COLUMN value SET STORAGE EXTERNAL;
ALTER TABLE ONLY unstale.outbox ALTER COLUMN bytes SET STORAGE EXTERNAL;

--
-- Name: scan(xid8[], bigint[], xid8[], integer, integer); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.scan(from_txids xid8[], after_ids bigint[], before_txids xid8[], max_rows integer, rows_per_range integer DEFAULT NULL::integer) RETURNS SETOF unstale.outbox
    LANGUAGE sql STABLE
    AS $$
  SELECT o.*
  FROM unnest(from_txids, after_ids, before_txids) AS r (from_txid, after_id, before_txid),
    LATERAL (
      SELECT * FROM unstale.outbox
      WHERE (txid, id) > (r.from_txid, r.after_id) AND txid < r.before_txid
      ORDER BY txid, id
      LIMIT rows_per_range OFFSET 0
    ) o
  LIMIT max_rows
$$;

--
-- Name: track(regclass, text, text[], text, text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.track(tbl regclass, template text, when_changed text[] DEFAULT NULL::text[], kind text DEFAULT 'key'::text, bloom text DEFAULT NULL::text, bloom_item text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '2s'
    SET jit TO 'off'
    AS $$
DECLARE
  refusal text := CASE
    WHEN tbl IS NULL OR template IS NULL THEN 'a table and a template are needed'
    WHEN kind IS NULL OR kind NOT IN ('key', 'prefix', 'tag') THEN 'kind must be key, prefix or tag'
    WHEN template !~ '^([^{]|[{][{])'
      THEN 'a template needs a literal prefix, such as "product:", or its sweep would reach other data'
    WHEN starts_with(template, 'unstale:')
      THEN 'keys that start with "unstale:" belong to Unstale; to evict a tag, pass kind => ''tag'''
    WHEN when_changed = '{}' THEN 'when_changed must name a column; leave it out to track every change'
    WHEN EXISTS (
      SELECT FROM pg_class WHERE oid = ANY (unstale.family(tbl))
        AND (relkind NOT IN ('r', 'p') OR relpersistence = 't' OR relnamespace = 'unstale'::regnamespace))
      THEN format('%s cannot be tracked: it is or includes a view, or a foreign, temporary or Unstale table', tbl)
  END;
  wanted  text;
  present record;
  locked  boolean;
BEGIN
  IF refusal IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = 'unstale.track: ' || refusal;
  ELSIF bloom IS NOT NULL THEN
    PERFORM unstale.check_row('bloom_void', bloom, NULL, NULL, NULL, NULL, true);
  END IF;
  -- Looks twice: a repeated call takes no lock, and of two calls at once only the first installs.
  FOREACH locked IN ARRAY ARRAY[false, true] LOOP
    wanted := unstale.compile_tracker(tbl, template, kind, when_changed, bloom, bloom_item);
    SELECT t.tracker, t.problem, t.advice, p.prosrc INTO present
    FROM unstale.tracked t JOIN pg_proc p ON p.oid = to_regproc('unstale.' || t.tracker)
    WHERE t.table_name = tbl AND t.template = track.template AND t.kind = track.kind;
    IF present.prosrc = wanted AND num_nonnulls(present.problem, present.advice) = 0 THEN
      RETURN;
    ELSIF NOT locked THEN
      PERFORM unstale.lock_for_tracking(tbl, dropping => FOUND);
    END IF;
  END LOOP;
  IF present.prosrc = wanted THEN
    PERFORM unstale.drop_trackers(ARRAY[present.tracker]);
  ELSE
    PERFORM unstale.untrack(tbl, template, kind);
    -- A filter that was built before this table fed it may lack rows.
    INSERT INTO unstale.outbox (op, cache_key, again)
    SELECT DISTINCT 'bloom_void', name, false FROM unstale.bloom_filter WHERE name = bloom;
  END IF;
  PERFORM unstale.install_tracker(tbl, wanted);
  PERFORM unstale.catch_up(t.definition, 'arrivals') FROM unstale.tracker t
  WHERE t.root = tbl AND t.definition @> jsonb_build_object('template', template, 'kind', kind)
    -- A table that took the name of a tracked one has missed writes as well.
    AND (present.problem IS NOT NULL OR EXISTS (
      SELECT FROM unstale.tracker former
      WHERE former.namesake = tbl AND former.root <> tbl AND former.definition -> 'template' = t.definition -> 'template'));
END $$;

--
-- Name: track_720545dd7ab0(); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.track_720545dd7ab0() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    SET "DateStyle" TO 'ISO'
    SET "IntervalStyle" TO 'iso_8601'
    SET extra_float_digits TO '1'
    SET bytea_output TO 'hex'
    SET lc_monetary TO 'C'
    SET quote_all_identifiers TO 'off'
    SET jit TO 'off'
    SET enable_hashagg TO 'off'
    AS $$-- {"kind": "key", "bloom": null, "sweep": ["evict_template", "product:{}"], "table": "products", "schema": "public", "columns": {"id": "int8out"}, "template": "product:{id}", "bloom_item": null, "when_changed": null}
#variable_conflict use_column
DECLARE
  row_keys text[];
  row_item text;
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    PERFORM unstale.catch_up('{"kind": "key", "bloom": null, "sweep": ["evict_template", "product:{}"], "table": "products", "schema": "public", "columns": {"id": "int8out"}, "template": "product:{id}", "bloom_item": null, "when_changed": null}', 'departures');
    RETURN NULL;
  END IF;
  -- Only reads belong in this block: a subtransaction that writes takes a transaction id.
  BEGIN
    IF TG_LEVEL = 'STATEMENT' THEN
      PERFORM concat(ROW(new.id)) FROM changed new WHERE false;
    ELSIF true OR TG_OP <> 'UPDATE' THEN
      row_keys := ARRAY[(CASE WHEN num_nulls(old.id) = 0 THEN concat('product:', old.id) END COLLATE "C"), (CASE WHEN num_nulls(new.id) = 0 THEN concat('product:', new.id) END COLLATE "C")];
      row_item := NULL;
    ELSE
      RETURN NULL;
    END IF;
  EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    PERFORM unstale.catch_up('{"kind": "key", "bloom": null, "sweep": ["evict_template", "product:{}"], "table": "products", "schema": "public", "columns": {"id": "int8out"}, "template": "product:{id}", "bloom_item": null, "when_changed": null}', 'arrivals');
    RETURN NULL;
  END;
  IF TG_LEVEL = 'ROW' THEN
    INSERT INTO unstale.outbox (op, cache_key)
    SELECT DISTINCT ON (key) CASE WHEN unstale.fits(key) THEN 'evict' ELSE 'evict_template' END,
      CASE WHEN unstale.fits(key) THEN key ELSE unstale.covering_pattern(key, 'product:{}') END
    FROM (SELECT unnest(row_keys) COLLATE "C") keys (key) WHERE starts_with(key, 'unstale:') = 'f';
    
  ELSIF TG_OP <> 'UPDATE' THEN
    INSERT INTO unstale.outbox (op, cache_key)
    SELECT DISTINCT ON (key) CASE WHEN unstale.fits(key) THEN 'evict' ELSE 'evict_template' END,
      CASE WHEN unstale.fits(key) THEN key ELSE unstale.covering_pattern(key, 'product:{}') END
    FROM (SELECT (CASE WHEN num_nulls(new.id) = 0 THEN concat('product:', new.id) END COLLATE "C") FROM changed new OFFSET 0) keys (key) WHERE starts_with(key, 'unstale:') = 'f';
    
  ELSE
    INSERT INTO unstale.outbox (op, cache_key)
    SELECT DISTINCT ON (key) CASE WHEN unstale.fits(key) THEN 'evict' ELSE 'evict_template' END,
      CASE WHEN unstale.fits(key) THEN key ELSE unstale.covering_pattern(key, 'product:{}') END
    FROM (SELECT (CASE WHEN num_nulls(old.id) = 0 THEN concat('product:', old.id) END COLLATE "C") FROM replaced old UNION ALL SELECT (CASE WHEN num_nulls(new.id) = 0 THEN concat('product:', new.id) END COLLATE "C") FROM changed new OFFSET 0) keys (key) WHERE starts_with(key, 'unstale:') = 'f';
    
  END IF;
  RETURN NULL;
END$$;

--
-- Name: untrack(regclass, text, text); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.untrack(tbl regclass, template text DEFAULT NULL::text, kind text DEFAULT NULL::text) RETURNS integer
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '2s'
    SET jit TO 'off'
    AS $$
DECLARE
  doomed  name[];
  filters text[];
BEGIN
  SELECT array_agg(t.tracker), array_agg(DISTINCT t.bloom) FILTER (WHERE t.bloom IS NOT NULL)
  INTO doomed, filters FROM unstale.tracked t
  WHERE t.table_name = tbl AND t.template = coalesce(untrack.template, t.template)
    AND t.kind = coalesce(untrack.kind, t.kind);
  IF doomed IS NOT NULL THEN
    PERFORM unstale.lock_for_tracking(tbl, dropping => true);
    -- A filter that is no longer fed would hide new rows.
    INSERT INTO unstale.outbox (op, cache_key, again) SELECT 'bloom_void', unnest(filters), false;
  END IF;
  PERFORM unstale.drop_trackers(doomed);
  RETURN coalesce(cardinality(doomed), 0);
END $$;

--
-- Name: watch(); Type: FUNCTION; Schema: unstale; Owner: -
--

CREATE FUNCTION unstale.watch() RETURNS SETOF text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '50ms'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
  changed record;
  missed  text;
  broken  name[];
BEGIN
  FOR changed IN
    SELECT * FROM (
      SELECT t.*, w.layout AS earlier, unstale.layout(t) AS later
      FROM unstale.tracker t LEFT JOIN unstale.watched w USING (id) OFFSET 0
    ) compared
    WHERE earlier IS DISTINCT FROM later
  LOOP
    IF broken IS NULL THEN
      broken := ARRAY(SELECT tracker FROM unstale.tracked WHERE problem IS NOT NULL);
    END IF;
    BEGIN
      INSERT INTO unstale.watched AS w VALUES (changed.id, changed.later)
      ON CONFLICT (id) DO UPDATE SET layout = excluded.layout WHERE w.layout = changed.earlier;
      -- Another target's relay was first, or there is nothing to compare with after a restore.
      CONTINUE WHEN NOT FOUND OR changed.earlier IS NULL;
      missed := CASE WHEN changed.name = ANY (broken) THEN 'arrivals'
        ELSE unstale.missed(changed.earlier, changed.later) END;
      CONTINUE WHEN missed IS NULL;
      PERFORM unstale.catch_up(changed.definition, missed);
      RETURN NEXT changed.definition ->> 'template';
    EXCEPTION WHEN lock_not_available THEN
      -- A migration holds the new partition. The next call finds the same difference.
    END;
  END LOOP;
  DELETE FROM unstale.watched WHERE id IN (
    SELECT id FROM unstale.watched w WHERE NOT EXISTS (SELECT FROM pg_proc WHERE oid = w.id) FOR UPDATE SKIP LOCKED);
END $$;

--
-- Name: products; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.products (
    id bigint NOT NULL,
    name text NOT NULL
);

--
-- Name: bloom_filter; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.bloom_filter (
    target text NOT NULL,
    name text NOT NULL,
    built_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (vacuum_truncate=off);

--
-- Name: dead_letter; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.dead_letter (
    id bigint NOT NULL,
    target text NOT NULL,
    op text NOT NULL,
    cache_key text NOT NULL,
    version bigint,
    error text NOT NULL,
    attempts integer NOT NULL,
    failing_since timestamp with time zone NOT NULL,
    last_failed_at timestamp with time zone DEFAULT now() NOT NULL,
    fingerprint bytea NOT NULL
)
WITH (vacuum_truncate=off, toast.vacuum_truncate=off);

--
-- Name: dead_letter_id_seq; Type: SEQUENCE; Schema: unstale; Owner: -
--

ALTER TABLE unstale.dead_letter ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME unstale.dead_letter_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

--
-- Name: flyway_schema_history; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);

--
-- Name: live_log; Type: TABLE; Schema: unstale; Owner: -
--

CREATE UNLOGGED TABLE unstale.live_log (
    id uuid NOT NULL
)
WITH (vacuum_truncate=off);

--
-- Name: log; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.log (
    only_row boolean DEFAULT true NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    previous_id uuid,
    written_by xid8 DEFAULT pg_current_xact_id() NOT NULL,
    CONSTRAINT log_only_row_check CHECK (only_row)
);

--
-- Name: milestone; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.milestone (
    taken_at timestamp with time zone DEFAULT now() NOT NULL,
    snapshot pg_snapshot DEFAULT pg_current_snapshot() NOT NULL
)
WITH (vacuum_truncate=off);

--
-- Name: outbox_id_seq; Type: SEQUENCE; Schema: unstale; Owner: -
--

ALTER TABLE unstale.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME unstale.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

--
-- Name: target; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.target (
    name text NOT NULL,
    retention interval NOT NULL,
    key_prefix text NOT NULL,
    applied pg_snapshot NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    repeated pg_snapshot NOT NULL,
    applied_before pg_snapshot,
    repairing boolean DEFAULT false NOT NULL,
    term bigint DEFAULT 0 NOT NULL,
    leader text,
    lease_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    marker_slots integer[] DEFAULT '{}'::integer[] NOT NULL,
    sweep_cursor text,
    outage text,
    outage_seen_at timestamp with time zone,
    alarm text,
    alarm_raised_at timestamp with time zone
)
WITH (vacuum_truncate=off, fillfactor='10');

--
-- Name: pending; Type: VIEW; Schema: unstale; Owner: -
--

CREATE VIEW unstale.pending AS
 SELECT o.id,
    o.txid,
    o.created_at,
    o.op,
    o.cache_key,
    o.version
   FROM unstale.outbox o
  WHERE ((o.txid >= COALESCE(( SELECT pg_snapshot_xmin(target.applied) AS pg_snapshot_xmin
           FROM unstale.target
          ORDER BY (pg_snapshot_xmin(target.applied))
         LIMIT 1), '0'::xid8)) AND ((NOT (EXISTS ( SELECT
           FROM unstale.target))) OR (EXISTS ( SELECT
           FROM unstale.target t
          WHERE ((NOT pg_visible_in_snapshot(o.txid, t.applied)) AND (COALESCE(o.target, t.name) = t.name))))));

--
-- Name: pruned; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.pruned (
    only_row boolean DEFAULT true NOT NULL,
    txid xid8 DEFAULT '3'::xid8 NOT NULL,
    id bigint DEFAULT 0 NOT NULL,
    until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    CONSTRAINT pruned_only_row_check CHECK (only_row)
)
WITH (vacuum_truncate=off);

--
-- Name: retry; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.retry (
    id bigint NOT NULL,
    target text NOT NULL,
    op text NOT NULL,
    cache_key text NOT NULL,
    version bigint,
    error text NOT NULL,
    attempts integer NOT NULL,
    failing_since timestamp with time zone NOT NULL,
    last_failed_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone NOT NULL,
    fingerprint bytea NOT NULL
)
WITH (vacuum_truncate=off, toast.vacuum_truncate=off);

--
-- Name: retry_id_seq; Type: SEQUENCE; Schema: unstale; Owner: -
--

ALTER TABLE unstale.retry ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME unstale.retry_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

--
-- Name: sweep; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.sweep (
    target text NOT NULL,
    fingerprint bytea NOT NULL,
    op text NOT NULL,
    cache_key text NOT NULL,
    waiting boolean DEFAULT true NOT NULL,
    running boolean DEFAULT false NOT NULL,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    ended_txid xid8
)
WITH (vacuum_truncate=off, toast.vacuum_truncate=off);

--
-- Name: tracked; Type: VIEW; Schema: unstale; Owner: -
--

CREATE VIEW unstale.tracked AS
 WITH tracker AS (
         SELECT tracker.id,
            tracker.name,
            tracker.definition,
            tracker.root,
            tracker.namesake
           FROM unstale.tracker
        ), member AS (
         SELECT tracker.id,
            unnest(ARRAY( WITH RECURSIVE family(rel) AS (
                         SELECT tracker.root
                        UNION
                         SELECT pg_inherits.inhrelid
                           FROM (pg_inherits
                             JOIN family family_1 ON ((pg_inherits.inhparent = family_1.rel)))
                        )
                 SELECT family.rel
                   FROM family)) AS rel
           FROM tracker
          WHERE (tracker.root IS NOT NULL)
        ), coverage AS (
         SELECT m.id,
            (m.rel)::regclass AS rel,
            c.relkind,
            c.relowner,
            g.row_mode,
            g.truncate_mode,
            (NOT (EXISTS ( WITH RECURSIVE line(rel) AS (
                         SELECT m.rel
                        UNION
                         SELECT pg_inherits.inhparent
                           FROM (pg_inherits
                             JOIN line line_1 ON ((pg_inherits.inhrelid = line_1.rel)))
                        )
                 SELECT
                   FROM line
                  WHERE (3 > ( SELECT count(*) AS count
                           FROM pg_trigger
                          WHERE ((pg_trigger.tgrelid = line.rel) AND (pg_trigger.tgfoid = m.id) AND (pg_trigger.tgtype = ANY (ARRAY[4, 8, 16])) AND (pg_trigger.tgenabled = ANY (ARRAY['O'::"char", 'A'::"char"])))))))) AS by_statement
           FROM (member m
             JOIN pg_class c ON ((c.oid = m.rel))),
            LATERAL ( SELECT COALESCE(min((pg_trigger.tgenabled)::text) FILTER (WHERE (pg_trigger.tgtype = 29)), 'none'::text) AS row_mode,
                    COALESCE(min((pg_trigger.tgenabled)::text) FILTER (WHERE (pg_trigger.tgtype = 32)), 'none'::text) AS truncate_mode
                   FROM pg_trigger
                  WHERE ((pg_trigger.tgrelid = m.rel) AND (pg_trigger.tgfoid = m.id))) g
        ), tracked_column AS (
         SELECT t_1.id,
            c.name,
            (c.old_output)::name AS old_output,
            p.proname AS output
           FROM ((((tracker t_1
             CROSS JOIN LATERAL jsonb_each_text((t_1.definition -> 'columns'::text)) c(name, old_output))
             LEFT JOIN pg_attribute a ON (((a.attrelid = t_1.root) AND (a.attname = (c.name)::name) AND (a.attgenerated <> 'v'::"char"))))
             LEFT JOIN pg_type y ON ((y.oid = a.atttypid)))
             LEFT JOIN pg_proc p ON ((p.oid = (y.typoutput)::oid)))
        ), finding(id, rank, is_problem, message) AS MATERIALIZED (
         SELECT tracker.id,
            1 AS "?column?",
            true AS "?column?",
            'the table was replaced, or its triggers were dropped'::text AS "?column?"
           FROM tracker
          WHERE (tracker.root IS NULL)
        UNION ALL
         SELECT tracked_column.id,
            2,
            true,
            format('column %I was renamed or dropped, so every write sweeps the template'::text, tracked_column.name) AS format
           FROM tracked_column
          WHERE (tracked_column.output IS NULL)
        UNION ALL
         SELECT coverage.id,
            3,
            true,
            format('%s is a foreign table, which cannot be tracked'::text, coverage.rel) AS format
           FROM coverage
          WHERE (coverage.relkind = 'f'::"char")
        UNION ALL
         SELECT coverage.id,
            4,
            true,
            format('writes to %s are missed, because a trigger is disabled or missing'::text, coverage.rel) AS format
           FROM coverage
          WHERE (((coverage.relkind = 'r'::"char") AND (NOT coverage.by_statement) AND (coverage.row_mode <> ALL (ARRAY['O'::text, 'A'::text]))) OR (coverage.truncate_mode = ANY (ARRAY['D'::text, 'R'::text])))
        UNION ALL
         SELECT t_1.id,
            5,
            true,
            format('the table was renamed, and the new %s is not tracked'::text, (t_1.namesake)::regclass) AS format
           FROM tracker t_1
          WHERE ((t_1.namesake <> t_1.root) AND (NOT (EXISTS ( SELECT
                   FROM tracker
                  WHERE ((tracker.root = t_1.namesake) AND ((tracker.definition -> 'template'::text) = (t_1.definition -> 'template'::text)))))))
        UNION ALL
         SELECT tracked_column.id,
            6,
            ((ARRAY[tracked_column.output, tracked_column.old_output] && '{boolout,bpcharout}'::name[]) OR (unstale.may_hold_colon(tracked_column.output) > unstale.may_hold_colon(tracked_column.old_output))),
            format('column %I has a new type'::text, tracked_column.name) AS format
           FROM tracked_column
          WHERE (tracked_column.output <> tracked_column.old_output)
        UNION ALL
         SELECT coverage.id,
            7,
            false,
            format('partition %s is new, so it is tracked row by row, which is slower'::text, coverage.rel) AS format
           FROM coverage
          WHERE (coverage.truncate_mode = 'none'::text)
        UNION ALL
         SELECT coverage.id,
            8,
            false,
            format('the triggers of %s were reset, so they may repeat keys and miss replication'::text, coverage.rel) AS format
           FROM coverage
          WHERE ((coverage.relkind = 'r'::"char") AND (coverage.row_mode <> ALL (ARRAY['R'::text, 'A'::text])))
        UNION ALL
         SELECT coverage.id,
            9,
            false,
            format('%s has a new owner, who cannot add partitions'::text, coverage.rel) AS format
           FROM coverage
          WHERE ((coverage.relkind = 'p'::"char") AND (NOT has_function_privilege(coverage.relowner, coverage.id, 'EXECUTE'::text)))
        )
 SELECT (COALESCE(t.root, t.namesake))::regclass AS table_name,
    d.template,
    d.kind,
    d.when_changed,
    d.bloom,
    d.bloom_item,
    (f.problem || '; call unstale.track again, or unstale.untrack'::text) AS problem,
    (f.advice || '; call unstale.track again'::text) AS advice,
    t.name AS tracker
   FROM tracker t,
    LATERAL jsonb_to_record(t.definition) d(template text, kind text, when_changed text[], bloom text, bloom_item text),
    LATERAL ( SELECT (array_agg(finding.message ORDER BY finding.rank, finding.message) FILTER (WHERE finding.is_problem))[1] AS problem,
            (array_agg(finding.message ORDER BY finding.rank, finding.message) FILTER (WHERE (NOT finding.is_problem)))[1] AS advice
           FROM finding
          WHERE (finding.id = t.id)) f
  WHERE (COALESCE(t.root, t.namesake) IS NOT NULL);

--
-- Name: watched; Type: TABLE; Schema: unstale; Owner: -
--

CREATE TABLE unstale.watched (
    id oid NOT NULL,
    layout jsonb NOT NULL
)
WITH (vacuum_truncate=off, toast.vacuum_truncate=off);

--
-- Data for Name: products; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.products (id, name) FROM stdin;
1	Kettle
2	Grill
\.

--
-- Data for Name: bloom_filter; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.bloom_filter (target, name, built_at) FROM stdin;
default	products	2027-01-04 15:13:30.036174+00
\.

--
-- Data for Name: dead_letter; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.dead_letter (id, target, op, cache_key, version, error, attempts, failing_since, last_failed_at, fingerprint) FROM stdin;
1	default	evict	session:1	\N	The key is outside allowed-prefixes	1	2027-01-04 15:13:27.904672+00	2027-01-04 15:13:27.904672+00	\\x76877bbc189808cc2fbbd0a1ecdd711aa4b47c660cdd35fa765fcb1373e72e6f
\.

--
-- Data for Name: flyway_schema_history; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) FROM stdin;
1	1	outbox	SQL	V1__outbox.sql	-1006790451	postgres	2027-01-04 15:13:27.170609	24	t
2	2	relay	SQL	V2__relay.sql	-1142789797	postgres	2027-01-04 15:13:27.170609	32	t
3	3	tracking	SQL	V3__tracking.sql	471822841	postgres	2027-01-04 15:13:27.170609	19	t
4	4	templates	SQL	V4__templates.sql	-782253303	postgres	2027-01-04 15:13:27.170609	7	t
5	5	figures	SQL	V5__figures.sql	1796319874	postgres	2027-01-04 15:13:27.170609	4	t
6	6	watching	SQL	V6__watching.sql	-592170530	postgres	2027-01-04 15:13:27.170609	5	t
\.

--
-- Data for Name: live_log; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.live_log (id) FROM stdin;
f8bb3758-a89f-4900-b91a-2e9b43af7d61
\.

--
-- Data for Name: log; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.log (only_row, id, previous_id, written_by) FROM stdin;
t	f8bb3758-a89f-4900-b91a-2e9b43af7d61	\N	25787
\.

--
-- Data for Name: milestone; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.milestone (taken_at, snapshot) FROM stdin;
2027-01-04 15:13:28.729283+00	25802:25802:
2027-01-04 15:13:30.746917+00	25809:25809:
\.

--
-- Data for Name: outbox; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.outbox (txid, id, created_at, again, op, cache_key, version, value, bytes, ttl, target, attempts, failing_since) FROM stdin;
25794	1	2027-01-04 15:13:27.879214+00	t	put	price:1	5	199	\N	\N	\N	\N	\N
25794	2	2027-01-04 15:13:27.879942+00	t	evict	price:2	8	\N	\N	\N	\N	\N	\N
25794	3	2027-01-04 15:13:27.879964+00	t	evict	session:1	\N	\N	\N	\N	\N	\N	\N
25794	4	2027-01-04 15:13:27.879995+00	t	evict_prefix	catalog:	\N	\N	\N	\N	\N	\N	\N
25794	5	2027-01-04 15:13:27.880023+00	t	evict	unstale:tag:books	\N	\N	\N	\N	\N	\N	\N
25794	6	2027-01-04 15:13:27.88005+00	f	bloom_add	products	\N	2	\N	\N	\N	\N	\N
25795	7	2027-01-04 15:13:27.880165+00	f	put	price:3	1	\N	\\x00ff	00:05:00	\N	\N	\N
25815	8	2027-01-04 15:13:31.866003+00	t	evict	product:2	\N	\N	\N	\N	\N	\N	\N
\.

--
-- Data for Name: pruned; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.pruned (only_row, txid, id, until) FROM stdin;
t	3	0	-infinity
\.

--
-- Data for Name: retry; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.retry (id, target, op, cache_key, version, error, attempts, failing_since, last_failed_at, due_at, fingerprint) FROM stdin;
1	default	evict	price:4	\N	NOPERM No permissions to access a key	2	2027-01-04 15:13:31.866257+00	2027-01-04 15:13:31.866257+00	2027-01-04 15:13:31.866257+00	\\x0d5216c0a6e99b4b1730d078511f8a4bd231de7ef9c8af6d2fa02501308dc14d
\.

--
-- Data for Name: sweep; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.sweep (target, fingerprint, op, cache_key, waiting, running, requested_at, ended_txid) FROM stdin;
default	\\xc70608a27adcdb5ce5bb4305ffe37477a2bbe6f4cab4bd26e2e38da7ce706027	evict_prefix	catalog:	f	f	2027-01-04 15:13:27.894286+00	25799
\.

--
-- Data for Name: target; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.target (name, retention, key_prefix, applied, applied_at, repeated, applied_before, repairing, term, leader, lease_until, marker_slots, sweep_cursor, outage, outage_seen_at, alarm, alarm_raised_at) FROM stdin;
default	00:15:00		25813:25813:	2027-01-04 15:13:31.817924+00	25813:25813:	\N	f	1	\N	-infinity	{-1}	\N	\N	\N	\N	\N
\.

--
-- Data for Name: watched; Type: TABLE DATA; Schema: unstale; Owner: -
--

COPY unstale.watched (id, layout) FROM stdin;
29656	{"columns": 206336, "members": {"29649": {"log": null, "file": "29649", "parents": [], "triggers": 128965, "sees_truncate": true}}, "built_at": null, "namesake": "29649"}
\.

--
-- Name: dead_letter_id_seq; Type: SEQUENCE SET; Schema: unstale; Owner: -
--

SELECT pg_catalog.setval('unstale.dead_letter_id_seq', 1, true);

--
-- Name: outbox_id_seq; Type: SEQUENCE SET; Schema: unstale; Owner: -
--

SELECT pg_catalog.setval('unstale.outbox_id_seq', 8, true);

--
-- Name: retry_id_seq; Type: SEQUENCE SET; Schema: unstale; Owner: -
--

SELECT pg_catalog.setval('unstale.retry_id_seq', 1, true);

--
-- Name: products products_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (id);

--
-- Name: bloom_filter bloom_filter_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.bloom_filter
    ADD CONSTRAINT bloom_filter_pkey PRIMARY KEY (target, name);

--
-- Name: dead_letter dead_letter_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.dead_letter
    ADD CONSTRAINT dead_letter_pkey PRIMARY KEY (id);

--
-- Name: dead_letter dead_letter_target_fingerprint_key; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.dead_letter
    ADD CONSTRAINT dead_letter_target_fingerprint_key UNIQUE (target, fingerprint);

--
-- Name: flyway_schema_history flyway_schema_history_pk; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);

--
-- Name: live_log live_log_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.live_log
    ADD CONSTRAINT live_log_pkey PRIMARY KEY (id);

--
-- Name: log log_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.log
    ADD CONSTRAINT log_pkey PRIMARY KEY (only_row);

--
-- Name: milestone milestone_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.milestone
    ADD CONSTRAINT milestone_pkey PRIMARY KEY (taken_at);

--
-- Name: outbox outbox_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (txid, id);

--
-- Name: pruned pruned_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.pruned
    ADD CONSTRAINT pruned_pkey PRIMARY KEY (only_row);

--
-- Name: retry retry_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.retry
    ADD CONSTRAINT retry_pkey PRIMARY KEY (id);

--
-- Name: retry retry_target_fingerprint_key; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.retry
    ADD CONSTRAINT retry_target_fingerprint_key UNIQUE (target, fingerprint);

--
-- Name: sweep sweep_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.sweep
    ADD CONSTRAINT sweep_pkey PRIMARY KEY (target, fingerprint);

--
-- Name: target target_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.target
    ADD CONSTRAINT target_pkey PRIMARY KEY (name);

--
-- Name: watched watched_pkey; Type: CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.watched
    ADD CONSTRAINT watched_pkey PRIMARY KEY (id);

--
-- Name: dead_letter_cause; Type: INDEX; Schema: unstale; Owner: -
--

CREATE INDEX dead_letter_cause ON unstale.dead_letter USING btree (target, hashtextextended(error, (0)::bigint), last_failed_at, id);

--
-- Name: dead_letter_sweep; Type: INDEX; Schema: unstale; Owner: -
--

CREATE INDEX dead_letter_sweep ON unstale.dead_letter USING btree (target) WHERE (op <> 'evict'::text);

--
-- Name: flyway_schema_history_s_idx; Type: INDEX; Schema: unstale; Owner: -
--

CREATE INDEX flyway_schema_history_s_idx ON unstale.flyway_schema_history USING btree (success);

--
-- Name: milestone_order; Type: INDEX; Schema: unstale; Owner: -
--

CREATE INDEX milestone_order ON unstale.milestone USING btree (pg_snapshot_xmax(snapshot));

--
-- Name: retry_due; Type: INDEX; Schema: unstale; Owner: -
--

CREATE INDEX retry_due ON unstale.retry USING btree (target, due_at);

--
-- Name: sweep_open; Type: INDEX; Schema: unstale; Owner: -
--

CREATE INDEX sweep_open ON unstale.sweep USING btree (target, requested_at) WHERE (waiting OR running);

--
-- Name: products unstale_track_720545dd7ab0_delete; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER unstale_track_720545dd7ab0_delete AFTER DELETE ON public.products REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION unstale.track_720545dd7ab0();

--
-- Name: products unstale_track_720545dd7ab0_insert; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER unstale_track_720545dd7ab0_insert AFTER INSERT ON public.products REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION unstale.track_720545dd7ab0();

--
-- Name: products unstale_track_720545dd7ab0_row; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER unstale_track_720545dd7ab0_row AFTER INSERT OR DELETE OR UPDATE ON public.products FOR EACH ROW EXECUTE FUNCTION unstale.track_720545dd7ab0();

ALTER TABLE public.products ENABLE REPLICA TRIGGER unstale_track_720545dd7ab0_row;

--
-- Name: products unstale_track_720545dd7ab0_truncate; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER unstale_track_720545dd7ab0_truncate AFTER TRUNCATE ON public.products FOR EACH STATEMENT EXECUTE FUNCTION unstale.track_720545dd7ab0('root');

ALTER TABLE public.products ENABLE ALWAYS TRIGGER unstale_track_720545dd7ab0_truncate;

--
-- Name: products unstale_track_720545dd7ab0_update; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER unstale_track_720545dd7ab0_update AFTER UPDATE ON public.products REFERENCING OLD TABLE AS replaced NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION unstale.track_720545dd7ab0();

--
-- Name: dead_letter dead_letter_target_fkey; Type: FK CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.dead_letter
    ADD CONSTRAINT dead_letter_target_fkey FOREIGN KEY (target) REFERENCES unstale.target(name) ON DELETE CASCADE;

--
-- Name: retry retry_target_fkey; Type: FK CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.retry
    ADD CONSTRAINT retry_target_fkey FOREIGN KEY (target) REFERENCES unstale.target(name) ON DELETE CASCADE;

--
-- Name: sweep sweep_target_fkey; Type: FK CONSTRAINT; Schema: unstale; Owner: -
--

ALTER TABLE ONLY unstale.sweep
    ADD CONSTRAINT sweep_target_fkey FOREIGN KEY (target) REFERENCES unstale.target(name) ON DELETE CASCADE;

--
-- PostgreSQL database dump complete
--

