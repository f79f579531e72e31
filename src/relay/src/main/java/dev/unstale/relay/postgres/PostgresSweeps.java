package dev.unstale.relay.postgres;

import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.model.Sweeps;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/** A target's rows in {@code unstale.sweep}. Only the current leader may move one on. */
public final class PostgresSweeps implements Sweeps {
  private static final int MAX_PASS_SWEEPS = 10_000;
  private static final int MAX_PASS_BYTES = 2 << 20;

  private static final String REQUEST =
      """
      INSERT INTO unstale.sweep AS old (target, fingerprint, op, cache_key)
      SELECT ?, unstale.fingerprint(op, cache_key), op, cache_key
      FROM unnest(?::text[], ?::text[]) AS r (op, cache_key)
      ON CONFLICT (target, fingerprint) DO UPDATE SET waiting = true, requested_at = now()
      WHERE NOT old.waiting
      """;

  private static final String REOPEN =
      """
      UPDATE unstale.sweep SET waiting = true, requested_at = now()
      WHERE target = ? AND NOT waiting AND NOT pg_visible_in_snapshot(ended_txid, ?::pg_snapshot)
      """;

  private static final String START_WAITING =
      """
      WITH led AS (
        UPDATE unstale.target t SET sweep_cursor = NULL
        WHERE name = ? AND term = ?
          AND NOT EXISTS (SELECT FROM unstale.sweep WHERE target = t.name AND running)
        RETURNING name
      ), oldest AS (
        SELECT target, fingerprint,
          sum(octet_length(cache_key)) OVER (ORDER BY requested_at ROWS UNBOUNDED PRECEDING) AS bytes
        FROM unstale.sweep WHERE target = (SELECT name FROM led) AND waiting
        ORDER BY requested_at LIMIT ?
      )
      UPDATE unstale.sweep s SET running = true, waiting = false
      FROM oldest o WHERE (s.target, s.fingerprint) = (o.target, o.fingerprint) AND o.bytes <= ?
      """;

  private static final String CURSOR =
      "SELECT sweep_cursor FROM unstale.target WHERE name = ? AND term = ?";

  private static final String RUNNING =
      "SELECT op, cache_key FROM unstale.sweep WHERE target = ? AND running";

  private static final String FIRST_AND_LAST_WAITING =
      """
      WITH w AS (SELECT op, cache_key COLLATE "C" FROM unstale.sweep WHERE target = ? AND waiting)
      (SELECT * FROM w ORDER BY cache_key LIMIT 1)
      UNION ALL (SELECT * FROM w ORDER BY cache_key DESC LIMIT 1)
      """;

  private static final String SAVE_CURSOR =
      "UPDATE unstale.target SET sweep_cursor = ? WHERE name = ? AND term = ?";

  private static final String END_RUNNING =
      """
      UPDATE unstale.sweep SET running = false, ended_txid = pg_current_xact_id()
      WHERE running AND target = (SELECT name FROM unstale.target WHERE name = ? AND term = ? FOR SHARE)
      """;

  private final Database database;
  private final String target;

  public PostgresSweeps(Database database, String target) {
    this.database = database;
    this.target = target;
  }

  @Override
  public void request(Collection<Sweep> sweeps) {
    database.update(
        REQUEST,
        target,
        sweeps.stream().map(sweep -> sweep.kind().sqlName()).toArray(String[]::new),
        sweeps.stream().map(Sweep::cacheKey).toArray(String[]::new));
  }

  @Override
  public void reopenSince(Position position) {
    database.update(REOPEN, target, position.toString());
  }

  @Override
  public Pass beginPass(Lease lease) {
    database.update(START_WAITING, target, lease.term(), MAX_PASS_SWEEPS, MAX_PASS_BYTES);
    List<Sweep> running = database.query(RUNNING, PostgresSweeps::sweep, target);
    List<Sweep> waiting = database.query(FIRST_AND_LAST_WAITING, PostgresSweeps::sweep, target);
    return database
        .query(CURSOR, row -> new Pass(running, row.getString(1), waiting), target, lease.term())
        .stream()
        .findFirst()
        .orElseThrow(() -> new Surprise("The lease has been lost"));
  }

  @Override
  public void saveCursor(Lease lease, String cursor) {
    database.update(SAVE_CURSOR, cursor, target, lease.term());
  }

  @Override
  public void endPass(Lease lease) {
    database.update(END_RUNNING, target, lease.term());
  }

  private static Sweep sweep(ResultSet row) throws SQLException {
    return new Sweep(Sweep.Kind.of(row.getString("op")), row.getString("cache_key"));
  }
}
