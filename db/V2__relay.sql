-- What relays keep in PostgreSQL: how far each target has come, and the work that is left over.

-- Names the run of transaction ids that positions refer to. See open_log.
CREATE TABLE unstale.log (
  only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  id          uuid    NOT NULL DEFAULT gen_random_uuid(),
  previous_id uuid,
  written_by  xid8    NOT NULL DEFAULT pg_current_xact_id()
);
INSERT INTO unstale.log DEFAULT VALUES;

-- Unlogged, so that a crash or a promotion empties it: after either, transaction ids may repeat.
CREATE UNLOGGED TABLE unstale.live_log (id uuid PRIMARY KEY) WITH (vacuum_truncate = off);
INSERT INTO unstale.live_log SELECT id FROM unstale.log;

CREATE TABLE unstale.target (
  name            text        PRIMARY KEY,
  retention       interval    NOT NULL,
  key_prefix      text        NOT NULL,
  -- Rows visible in "applied" have reached Redis; those in "repeated" have done so twice.
  applied         pg_snapshot NOT NULL,
  applied_at      timestamptz NOT NULL DEFAULT now(),
  repeated        pg_snapshot NOT NULL,
  -- Where "applied" stood when the log id last changed.
  applied_before  pg_snapshot,
  repairing       boolean     NOT NULL DEFAULT false,
  term            bigint      NOT NULL DEFAULT 0,
  leader          text,
  lease_until     timestamptz NOT NULL DEFAULT '-infinity',
  marker_slots    integer[]   NOT NULL DEFAULT '{}',
  sweep_cursor    text,
  -- Why a relay cannot work now, and what waits for "unstale ack".
  outage          text,
  outage_seen_at  timestamptz,
  alarm           text,
  alarm_raised_at timestamptz
) WITH (vacuum_truncate = off, fillfactor = 10);

-- Snapshots taken every few seconds, to turn a time into a place in the outbox.
CREATE TABLE unstale.milestone (
  taken_at timestamptz PRIMARY KEY DEFAULT now(),
  snapshot pg_snapshot NOT NULL DEFAULT pg_current_snapshot()
) WITH (vacuum_truncate = off);
CREATE INDEX milestone_order ON unstale.milestone (pg_snapshot_xmax(snapshot));

-- The last row pruned. Whatever committed after "until" is still in the outbox.
CREATE TABLE unstale.pruned (
  only_row boolean     PRIMARY KEY DEFAULT true CHECK (only_row),
  txid     xid8        NOT NULL DEFAULT '3',
  id       bigint      NOT NULL DEFAULT 0,
  until    timestamptz NOT NULL DEFAULT '-infinity'
) WITH (vacuum_truncate = off);
INSERT INTO unstale.pruned DEFAULT VALUES;

-- Keys are too long for an index, so equal jobs merge on this digest.
CREATE FUNCTION unstale.fingerprint(op text, cache_key text)
RETURNS bytea LANGUAGE sql STABLE AS $$
  SELECT pg_catalog.sha256(pg_catalog.convert_to(pg_catalog.concat(op, ' ', cache_key), 'UTF8'))
$$;

-- A refused put waits here as an eviction at its version, so no cached value is ever kept.
CREATE TABLE unstale.retry (
  id             bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  target         text        NOT NULL REFERENCES unstale.target ON DELETE CASCADE,
  op             text        NOT NULL,
  cache_key      text        NOT NULL,
  version        bigint,
  error          text        NOT NULL,
  attempts       integer     NOT NULL,
  failing_since  timestamptz NOT NULL,
  last_failed_at timestamptz NOT NULL DEFAULT now(),
  due_at         timestamptz NOT NULL,
  fingerprint    bytea       NOT NULL,
  UNIQUE (target, fingerprint)
) WITH (vacuum_truncate = off, toast.vacuum_truncate = off);
CREATE INDEX retry_due ON unstale.retry (target, due_at);

CREATE TABLE unstale.dead_letter (
  id             bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  target         text        NOT NULL REFERENCES unstale.target ON DELETE CASCADE,
  op             text        NOT NULL,
  cache_key      text        NOT NULL,
  version        bigint,
  error          text        NOT NULL,
  attempts       integer     NOT NULL,
  failing_since  timestamptz NOT NULL,
  last_failed_at timestamptz NOT NULL DEFAULT now(),
  fingerprint    bytea       NOT NULL,
  UNIQUE (target, fingerprint)
) WITH (vacuum_truncate = off, toast.vacuum_truncate = off);
CREATE INDEX dead_letter_cause ON unstale.dead_letter (target, hashtextextended(error, 0), last_failed_at, id);
CREATE INDEX dead_letter_sweep ON unstale.dead_letter (target) WHERE op <> 'evict';

-- A sweep that is asked for while it runs is both running and waiting, and so runs once more.
-- One that has ended stays until it is pruned, because a rollback of Redis reopens it.
CREATE TABLE unstale.sweep (
  target       text        NOT NULL REFERENCES unstale.target ON DELETE CASCADE,
  fingerprint  bytea       NOT NULL,
  op           text        NOT NULL,
  cache_key    text        NOT NULL,
  waiting      boolean     NOT NULL DEFAULT true,
  running      boolean     NOT NULL DEFAULT false,
  requested_at timestamptz NOT NULL DEFAULT now(),
  ended_txid   xid8,
  PRIMARY KEY (target, fingerprint)
) WITH (vacuum_truncate = off, toast.vacuum_truncate = off);
CREATE INDEX sweep_open ON unstale.sweep (target, requested_at) WHERE waiting OR running;

-- The Bloom filters that each target should have, so that "unstale status" can miss one.
CREATE TABLE unstale.bloom_filter (
  target   text        NOT NULL,
  name     text        NOT NULL,
  built_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (target, name)
) WITH (vacuum_truncate = off);

CREATE VIEW unstale.pending AS
SELECT o.id, o.txid, o.created_at, o.op, o.cache_key, o.version
FROM unstale.outbox o
WHERE o.txid >= coalesce(
    (SELECT pg_snapshot_xmin(applied) FROM unstale.target ORDER BY 1 LIMIT 1), '0')
  AND (NOT EXISTS (SELECT FROM unstale.target)
    OR EXISTS (
      SELECT FROM unstale.target t
      WHERE NOT pg_visible_in_snapshot(o.txid, t.applied) AND coalesce(o.target, t.name) = t.name));

-- Starts a new log id if transaction ids can no longer be trusted. Call it outside any savepoint.
CREATE FUNCTION unstale.open_log() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- The first rows of some ranges of transaction ids, in order. The planner inlines this.
CREATE FUNCTION unstale.scan(
  from_txids xid8[], after_ids bigint[], before_txids xid8[], max_rows integer,
  rows_per_range integer DEFAULT NULL
) RETURNS SETOF unstale.outbox LANGUAGE sql STABLE AS $$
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

-- The readers are functions so that they keep their plans behind PgBouncer, and so that these
-- settings hold the plan to the index however stale the statistics are. They give up on a lock
-- before the relay gives up on them, so that no backend is left waiting.

-- A page as one string with the short keys of its plain evictions, a line each, and the txid and id
-- of its other rows. A key may have a line break of its own: the caller checks the count.
CREATE FUNCTION unstale.read_keys(
  from_txids xid8[], after_ids bigint[], before_txids xid8[], max_rows integer, repeating boolean,
  OUT scanned bigint, OUT plain bigint, OUT keys text, OUT others text,
  OUT last_txid xid8, OUT last_id bigint, OUT age_micros bigint
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan SET lock_timeout = '2s' AS $$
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

-- A page of whole rows, which ends with the row that reaches max_bytes. A row that this reader
-- does not want has no op, and a value above 8 MB is left out.
CREATE FUNCTION unstale.read_rows(
  from_txids xid8[], after_ids bigint[], before_txids xid8[], max_rows integer, repeating boolean,
  max_bytes integer, reader text, rows_per_range integer DEFAULT NULL
) RETURNS TABLE (
  txid xid8, id bigint, op text, cache_key text, version bigint, value text, bytes bytea,
  ttl_millis bigint, again boolean, age_micros bigint, attempts integer, failing_since text, is_full boolean
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan SET lock_timeout = '2s' AS $$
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

-- Deletes up to max_rows, or about 16 MB, that every target applied more than its retention ago.
CREATE FUNCTION unstale.prune(max_rows integer) RETURNS integer LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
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

CREATE FUNCTION unstale.grant_relay(role_name name)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA unstale FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA unstale FROM PUBLIC;
