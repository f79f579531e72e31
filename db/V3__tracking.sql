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

CREATE VIEW unstale.tracker AS
SELECT p.oid AS id, p.proname AS name,
  substr(split_part(p.prosrc, chr(10), 1), 4)::jsonb AS definition,
  -- Only the table that was named to track has a trigger with an argument.
  (SELECT min(tgrelid) FROM pg_trigger WHERE tgfoid = p.oid AND tgnargs = 1) AS root
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE n.nspname = 'unstale' AND p.proname ~ '^track_[0-9a-f]{12}$'
OFFSET 0;

CREATE VIEW unstale.tracked AS
WITH RECURSIVE tracker AS (
  SELECT t.*, (
      SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname = (definition ->> 'schema')::name AND c.relname = (definition ->> 'table')::name
        AND c.relkind IN ('r', 'p')
    ) AS namesake
  FROM unstale.tracker t
), member AS (
  -- In tgtype, 1 is per row, and 4, 8, 16 and 32 are INSERT, DELETE, UPDATE and TRUNCATE.
  SELECT id, root AS rel FROM tracker WHERE root IS NOT NULL
  UNION
  SELECT id, inhrelid FROM member JOIN pg_inherits ON inhparent = rel
), coverage AS (
  SELECT m.id, m.rel::regclass AS rel, c.relkind, g.*,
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
  -- Two types have a spelling of their own in compile_template.
  SELECT id, 6, ARRAY[output, old_output] && '{boolout,bpcharout}', format('column %I has a new type', name)
  FROM tracked_column WHERE output <> old_output
  UNION ALL
  SELECT id, 7, false, format('partition %s is new, so it is tracked row by row and its TRUNCATE is missed', rel)
  FROM coverage WHERE truncate_mode = 'none'
  UNION ALL
  SELECT id, 8, false, format('the triggers of %s were reset, so they may repeat keys and miss replication', rel)
  FROM coverage WHERE relkind = 'r' AND row_mode NOT IN ('R', 'A')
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

REVOKE ALL ON ALL TABLES IN SCHEMA unstale FROM PUBLIC;
