package dev.unstale.relay.postgres;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * The outbox's past: the milestones that date it, and the pruning of what no target can need. No
 * commit here waits for a synchronous standby: while that is away, each would hold a connection.
 */
public final class History {
  private static final int MAX_ROWS = 5000;
  private static final Duration LONGEST_BETWEEN_MILESTONES = Duration.ofSeconds(2);

  private static final String ADD_MILESTONE =
      """
      INSERT INTO unstale.milestone (taken_at)
      SELECT clock_timestamp() FROM set_config('synchronous_commit', 'off', true)
      WHERE NOT EXISTS (SELECT FROM unstale.milestone WHERE taken_at > now() - ?::interval)
      ON CONFLICT DO NOTHING
      """;

  private static final String PRUNE =
      "SELECT unstale.prune(?) FROM set_config('synchronous_commit', 'off', true)";

  // A marker that such a sweep could be reopened for is older than the outbox, and raises the
  // alarm.
  private static final String FORGET_SWEEPS =
      """
      DELETE FROM unstale.sweep USING set_config('synchronous_commit', 'off', true)
      WHERE NOT (waiting OR running) AND ended_txid < (SELECT txid FROM unstale.pruned)
      """;

  private final Database database;
  private final Duration milestoneInterval;

  public History(Database database, Duration retention) {
    this.database = database;
    this.milestoneInterval =
        Collections.min(List.of(retention.dividedBy(10), LONGEST_BETWEEN_MILESTONES));
  }

  /** Notes down the current snapshot, unless some relay has just done so. */
  public void addMilestone() {
    database.update(ADD_MILESTONE, milestoneInterval);
  }

  /** Prunes a bounded number of rows and bytes, and returns whether more may be waiting. */
  public boolean pruneSome() {
    int pruned = database.query(PRUNE, row -> row.getInt(1), MAX_ROWS).get(0);
    if (pruned > 0) {
      database.update(FORGET_SWEEPS);
    }
    return pruned > 0;
  }
}
