-- Rows also come and go without firing a trigger: with a partition, by a rewrite, or while triggers
-- are off. Only a superuser can have event triggers, so the relay compares the catalog with what it
-- last saw. That takes no lock on a tracked table, except to size up a new partition.

CREATE TABLE unstale.watched (
  id     oid   PRIMARY KEY,
  layout jsonb NOT NULL
) WITH (vacuum_truncate = off, toast.vacuum_truncate = off);

-- All in the catalog that bears on a tracker. A catalog row gets a new xmin whenever it is changed,
-- even if it is changed back.
CREATE FUNCTION unstale.layout(tracker unstale.tracker)
RETURNS jsonb LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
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

-- What a tracker may have missed between two layouts: 'departures' if rows have only left,
-- 'arrivals' if any may be new, and else NULL.
CREATE FUNCTION unstale.missed(earlier jsonb, later jsonb)
RETURNS text LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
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

-- Sweeps a tracker's template. After arrivals its Bloom filter would hide rows, so that goes too.
CREATE FUNCTION unstale.catch_up(definition jsonb, missed text)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO unstale.outbox (op, cache_key, again)
  SELECT definition #>> '{sweep,0}', definition #>> '{sweep,1}', true WHERE missed IS NOT NULL
  UNION ALL
  SELECT 'bloom_void', definition ->> 'bloom', false WHERE missed = 'arrivals' AND definition ->> 'bloom' IS NOT NULL;
END $$;

-- Catches up for each tracker that has missed rows since the last call, and names those.
CREATE FUNCTION unstale.watch() RETURNS SETOF text LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' SET jit = off SET enable_seqscan = off AS $$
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

REVOKE ALL ON FUNCTION unstale.layout, unstale.missed, unstale.catch_up, unstale.watch FROM PUBLIC;
REVOKE ALL ON unstale.watched FROM PUBLIC;
