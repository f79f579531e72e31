-- unstale.track: triggers that append to the outbox, so that the application need not.
--
-- Each call generates one trigger function, a tracker, because static SQL keeps its plans. The first
-- line of its source is its definition as JSON. So the catalog is the only record, and it stays true
-- through renames, drops and every kind of dump.
--
-- A tracker has five triggers on the table and on each of its descendants. Three fire per statement,
-- which is fast and merges equal keys, and one fires on TRUNCATE. The fifth fires per row, but only
-- where statement triggers are blind: on partitions added later, below a parent that is not tracked,
-- and in replication.

-- A view is bound to its functions when it is created.
SET LOCAL search_path = pg_catalog, pg_temp;

-- Whether a value with this output function can have a colon in it, as a tracker spells it.
CREATE FUNCTION unstale.may_hold_colon(output name) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT output OPERATOR(pg_catalog.<>) ALL ('{int2out, int4out, int8out, oidout, numeric_out, float4out,
    float8out, cash_out, boolout, uuid_out, date_out, interval_out, byteaout}')
$$;

CREATE VIEW unstale.tracker AS
SELECT t.*, (
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = (definition ->> 'schema')::name AND c.relname = (definition ->> 'table')::name
      AND c.relkind IN ('r', 'p')
  ) AS namesake
FROM (
  SELECT p.oid AS id, p.proname AS name, substr(split_part(p.prosrc, chr(10), 1), 4)::jsonb AS definition, (
      -- Only the table that was named to track has a trigger with an argument.
      SELECT min(tgrelid) FROM pg_depend d,
        LATERAL (SELECT tgrelid FROM pg_trigger WHERE oid = d.objid AND tgnargs = 1 OFFSET 0) g
      WHERE (refclassid, refobjid, classid) = ('pg_proc'::regclass, p.oid, 'pg_trigger'::regclass)
    ) AS root
  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
  WHERE n.nspname = 'unstale' AND p.proname ~ '^track_[0-9a-f]{12}$'
  OFFSET 0
) t;

CREATE VIEW unstale.tracked AS
WITH tracker AS (
  TABLE unstale.tracker
), member AS (
  -- Through an array, since the planner's guess at a recursion's size would switch on JIT compilation.
  SELECT id, unnest(ARRAY(
    WITH RECURSIVE family (rel) AS (SELECT root UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = rel)
    TABLE family)) AS rel
  FROM tracker WHERE root IS NOT NULL
), coverage AS (
  -- In tgtype, 1 is per row, and 4, 8, 16 and 32 are INSERT, DELETE, UPDATE and TRUNCATE.
  SELECT m.id, m.rel::regclass AS rel, c.relkind, c.relowner, g.*,
    -- A statement may be aimed at any ancestor, and only that table's statement triggers fire.
    NOT EXISTS (
      WITH RECURSIVE line (rel) AS (
        SELECT m.rel UNION SELECT inhparent FROM pg_inherits JOIN line ON inhrelid = line.rel)
      SELECT FROM line WHERE 3 > (
        SELECT count(*) FROM pg_trigger
        WHERE tgrelid = line.rel AND tgfoid = m.id AND tgtype IN (4, 8, 16) AND tgenabled IN ('O', 'A'))
    ) AS by_statement
  FROM member m JOIN pg_class c ON c.oid = m.rel,
    LATERAL (
      SELECT coalesce(min(tgenabled::text) FILTER (WHERE tgtype = 29), 'none') AS row_mode,
        coalesce(min(tgenabled::text) FILTER (WHERE tgtype = 32), 'none') AS truncate_mode
      FROM pg_trigger WHERE tgrelid = m.rel AND tgfoid = m.id
    ) g
), tracked_column AS (
  SELECT t.id, c.name, c.old_output::name, p.proname AS output
  FROM tracker t
    CROSS JOIN jsonb_each_text(t.definition -> 'columns') c (name, old_output)
    LEFT JOIN pg_attribute a ON a.attrelid = t.root AND a.attname = c.name::name AND a.attgenerated <> 'v'
    LEFT JOIN pg_type y ON y.oid = a.atttypid
    LEFT JOIN pg_proc p ON p.oid = y.typoutput
), finding (id, rank, is_problem, message) AS MATERIALIZED (
  SELECT id, 1, true, 'the table was replaced, or its triggers were dropped' FROM tracker WHERE root IS NULL
  UNION ALL
  SELECT id, 2, true, format('column %I was renamed or dropped, so every write sweeps the template', name)
  FROM tracked_column WHERE output IS NULL
  UNION ALL
  SELECT id, 3, true, format('%s is a foreign table, which cannot be tracked', rel)
  FROM coverage WHERE relkind = 'f'
  UNION ALL
  SELECT id, 4, true, format('writes to %s are missed, because a trigger is disabled or missing', rel)
  FROM coverage
  WHERE (relkind = 'r' AND NOT by_statement AND row_mode NOT IN ('O', 'A')) OR truncate_mode IN ('D', 'R')
  UNION ALL
  SELECT id, 5, true, format('the table was renamed, and the new %s is not tracked', namesake::regclass)
  FROM tracker t
  WHERE namesake <> root AND NOT EXISTS (
    SELECT FROM tracker WHERE root = t.namesake AND definition -> 'template' = t.definition -> 'template')
  UNION ALL
  -- Two types have a spelling of their own in compile_template, and a sweep must allow for colons.
  SELECT id, 6, ARRAY[output, old_output] && '{boolout,bpcharout}'
      OR unstale.may_hold_colon(output) > unstale.may_hold_colon(old_output),
    format('column %I has a new type', name)
  FROM tracked_column WHERE output <> old_output
  UNION ALL
  SELECT id, 7, false, format('partition %s is new, so it is tracked row by row, which is slower', rel)
  FROM coverage WHERE truncate_mode = 'none'
  UNION ALL
  SELECT id, 8, false, format('the triggers of %s were reset, so they may repeat keys and miss replication', rel)
  FROM coverage WHERE relkind = 'r' AND row_mode NOT IN ('R', 'A')
  UNION ALL
  SELECT id, 9, false, format('%s has a new owner, who cannot add partitions', rel)
  FROM coverage WHERE relkind = 'p' AND NOT has_function_privilege(relowner, id, 'EXECUTE')
)
SELECT coalesce(t.root, t.namesake)::regclass AS table_name,
  d.template, d.kind, d.when_changed, d.bloom, d.bloom_item,
  f.problem || '; call unstale.track again, or unstale.untrack' AS problem,
  f.advice || '; call unstale.track again' AS advice,
  t.name AS tracker
FROM tracker t,
  jsonb_to_record(t.definition) d (template text, kind text, when_changed text[], bloom text, bloom_item text),
  LATERAL (
    SELECT (array_agg(message ORDER BY rank, message) FILTER (WHERE is_problem))[1] AS problem,
      (array_agg(message ORDER BY rank, message) FILTER (WHERE NOT is_problem))[1] AS advice
    FROM finding WHERE finding.id = t.id
  ) f
WHERE coalesce(t.root, t.namesake) IS NOT NULL;

-- A table and all its descendants, parents first.
CREATE FUNCTION unstale.family(tbl regclass) RETURNS oid[] LANGUAGE sql STABLE AS $$
  WITH RECURSIVE member (rel, depth) AS (
    SELECT tbl::oid, 0 UNION SELECT inhrelid, depth + 1 FROM member JOIN pg_inherits ON inhparent = rel)
  SELECT ARRAY(SELECT rel FROM member GROUP BY rel ORDER BY max(depth), rel)
$$;

CREATE FUNCTION unstale.install_tracker(tbl regclass, source text)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
END $$;

-- Takes the strongest lock that will be needed at once: raising it later could deadlock a writer.
CREATE FUNCTION unstale.lock_for_tracking(tbl regclass, dropping boolean)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Drops some trackers with their triggers, and those of tables that are gone.
CREATE FUNCTION unstale.drop_trackers(doomed name[])
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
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

-- Removes one template of a table, or all of them, and returns how many.
CREATE FUNCTION unstale.untrack(tbl regclass, template text DEFAULT NULL, kind text DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' SET jit = off AS $$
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

-- The lock timeout is above deadlock_timeout's default, after which autovacuum gives way.
CREATE FUNCTION unstale.track(
  tbl regclass, template text, when_changed text[] DEFAULT NULL, kind text DEFAULT 'key',
  bloom text DEFAULT NULL, bloom_item text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' SET jit = off AS $$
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

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA unstale FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA unstale FROM PUBLIC;
