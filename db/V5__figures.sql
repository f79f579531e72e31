-- A target's figures, for /metrics and "unstale status". The work is bounded whatever the size of
-- the tables, and nothing rests on their statistics.

-- The percentage of a table that makes about 1,000 pages.
CREATE FUNCTION unstale.sample_percent(rel regclass) RETURNS real LANGUAGE sql STABLE AS $$
  SELECT least(100, 100.0 * 1000 * current_setting('block_size')::int / greatest(pg_relation_size(rel), 1))::real
$$;

-- The ranges of transaction ids that have ended since a position, as unstale.scan takes them. They
-- leave out open transactions, whose rows can be millions and would each be fetched in vain.
CREATE FUNCTION unstale.ranges_since(
  applied pg_snapshot, OUT from_txids xid8[], OUT after_ids bigint[], OUT before_txids xid8[]
) LANGUAGE sql STABLE AS $$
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

-- Each count is exact below its limit, and is scaled up from a sample of pages beyond. The sample
-- is the same every time, so it stays cached and the estimate does not jitter.
CREATE FUNCTION unstale.figures(
  target_name text,
  OUT backlog bigint, OUT backlog_estimated boolean, OUT lag_micros bigint,
  OUT retries bigint, OUT retries_estimated boolean,
  OUT dead_letters bigint, OUT dead_letters_estimated boolean,
  OUT outbox_bytes bigint, OUT alarmed boolean, OUT broken_templates bigint
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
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

REVOKE ALL ON FUNCTION unstale.sample_percent, unstale.ranges_since, unstale.figures FROM PUBLIC;
