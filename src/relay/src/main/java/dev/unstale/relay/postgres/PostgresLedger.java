package dev.unstale.relay.postgres;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.Position;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A target's row in {@code unstale.target}. PostgreSQL's clock alone times the lease. */
public final class PostgresLedger implements Ledger {
  private static final Duration LEASE_TIME = Duration.ofSeconds(2);

  /** After a restore, opening the log rewrites every retained row. */
  private static final int OPEN_LOG_TIMEOUT_MILLIS = 3_600_000;

  /** A standby refuses this as a write, which is an outage. Its error for live_log would not be. */
  private static final String REQUIRE_PRIMARY = "DELETE FROM unstale.target WHERE false";

  private static final String LOG_STATE =
      """
      SELECT l.xmin <> xid(l.written_by) AS restored, v.id IS NOT NULL AS live
      FROM unstale.log l LEFT JOIN unstale.live_log v USING (id)
      """;

  /** It commits in the same round trip, or a relay that is cut off would keep every other out. */
  private static final String OPEN_LOG = "SELECT unstale.open_log(); COMMIT";

  private static final String REGISTER =
      """
      INSERT INTO unstale.target (name, retention, key_prefix, applied, repeated)
      SELECT ?, ?::interval, ?, origin, origin
      FROM (SELECT concat(txid, ':', txid, ':')::pg_snapshot AS origin FROM unstale.pruned) p
      ON CONFLICT (name) DO NOTHING
      """;

  private static final String ACQUIRE =
      """
      WITH free AS (
        SELECT name, term FROM unstale.target WHERE name = ? AND (lease_until < now() OR leader = ?)
      ), pruned AS (
        SELECT p.txid, p.id FROM unstale.pruned p, free FOR SHARE OF p
      )
      UPDATE unstale.target t
      SET term = t.term + 1, leader = ?, lease_until = clock_timestamp() + ?::interval,
        retention = ?::interval, key_prefix = ?, repairing = true
      FROM free, pruned, unstale.log l JOIN unstale.live_log USING (id)
      WHERE t.name = free.name AND t.term = free.term
      RETURNING t.term, l.id AS log_id, applied, repeated, previous_id, applied_before, marker_slots,
        pruned.txid AS pruned_txid, pruned.id > 0 AS any_pruned
      """;

  // A checkpoint that a crash loses costs only some repeated work, so none waits for the disk.
  private static final String RENEW =
      """
      UPDATE unstale.target
      SET lease_until = now() + ?::interval, applied = ?::pg_snapshot, repeated = ?::pg_snapshot,
        applied_at = coalesce(now() - ?::interval, applied_at), repairing = ?,
        marker_slots = ?::integer[], outage = NULL, outage_seen_at = NULL
      FROM unstale.live_log, set_config('synchronous_commit', 'off', true)
      WHERE name = ? AND term = ? AND leader = ? AND live_log.id = ?::uuid
      """;

  private static final String RELEASE =
      """
      UPDATE unstale.target SET leader = NULL, lease_until = DEFAULT
      WHERE name = ? AND term = ? AND leader = ?
      """;

  private static final String MILESTONE_AFTER =
      """
      SELECT snapshot FROM (
        SELECT snapshot, pg_snapshot_xmax(snapshot) AS next_txid FROM unstale.milestone
        WHERE pg_snapshot_xmax(snapshot) > pg_snapshot_xmax(?::pg_snapshot)
        ORDER BY next_txid LIMIT ?
      ) nearest
      ORDER BY next_txid DESC LIMIT 1
      """;
  private static final String RAISE_ALARM =
      "UPDATE unstale.target SET alarm = ?, alarm_raised_at = now() WHERE name = ?";

  private static final String REPORT_OUTAGE =
      """
      UPDATE unstale.target SET outage = ?, outage_seen_at = now()
      WHERE name = ? AND lease_until < now()
      """;

  private final Database database;
  private final RedisKeys keys;
  private final Duration retention;
  private final String relayName;

  /** No other relay may have the same name. */
  public PostgresLedger(Database database, RedisKeys keys, Duration retention, String relayName) {
    this.database = database;
    this.keys = keys;
    this.retention = retention;
    this.relayName = relayName;
  }

  @Override
  public void register() {
    record LogState(boolean restored, boolean live) {}
    database.update(REQUIRE_PRIMARY);
    List<LogState> state =
        database.query(LOG_STATE, row -> new LogState(row.getBoolean(1), row.getBoolean(2)));
    if (!state.equals(List.of(new LogState(false, true)))) {
      openLog(state.stream().anyMatch(LogState::restored));
    }
    database.update(REGISTER, keys.target(), retention, keys.keyPrefix());
  }

  @Override
  public Optional<Lease> acquire() {
    return database
        .query(
            ACQUIRE,
            PostgresLedger::lease,
            keys.target(),
            relayName,
            relayName,
            LEASE_TIME,
            retention,
            keys.keyPrefix())
        .stream()
        .findFirst();
  }

  @Override
  public boolean renew(Lease lease, Progress progress) {
    return 0
        < database.update(
            RENEW,
            LEASE_TIME,
            progress.checkpoint().applied().toString(),
            progress.checkpoint().repeated().toString(),
            progress.age(),
            progress.repairing(),
            progress.markerSlots().toArray(Integer[]::new),
            keys.target(),
            lease.term(),
            relayName,
            lease.logId());
  }

  @Override
  public void release(Lease lease) {
    database.update(RELEASE, keys.target(), lease.term(), relayName);
  }

  @Override
  public Optional<Position> milestoneAfter(Position position, int n) {
    return database
        .query(MILESTONE_AFTER, row -> Position.parse(row.getString(1)), position.toString(), n)
        .stream()
        .findFirst();
  }

  @Override
  public void raiseAlarm(String cause) {
    database.update(RAISE_ALARM, cause, keys.target());
  }

  @Override
  public void reportOutage(String cause) {
    database.update(REPORT_OUTAGE, cause, keys.target());
  }

  private void openLog(boolean restored) {
    database.transaction(
        session -> {
          if (restored) {
            session.connection().setNetworkTimeout(Runnable::run, OPEN_LOG_TIMEOUT_MILLIS);
          }
          return session.update(OPEN_LOG);
        });
  }

  private static Lease lease(ResultSet row) throws SQLException {
    String previousId = row.getString("previous_id");
    String previousEnd = row.getString("applied_before");
    return new Lease(
        row.getLong("term"),
        row.getString("log_id"),
        new Checkpoint(
            Position.parse(row.getString("applied")), Position.parse(row.getString("repeated"))),
        previousId == null || previousEnd == null
            ? null
            : new Lease.PreviousLog(previousId, Position.parse(previousEnd)),
        Set.of((Integer[]) row.getArray("marker_slots").getArray()),
        Long.parseLong(row.getString("pruned_txid")),
        row.getBoolean("any_pruned"));
  }
}
