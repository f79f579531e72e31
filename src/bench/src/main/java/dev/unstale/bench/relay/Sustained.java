package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Table;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The highest rate that lasts. A writer commits as fast as it can, and stands still whenever the
 * relay is behind with deletes, with second evictions or with pruning.
 */
final class Sustained {
  private static final Duration RUN_TIME = Duration.ofMinutes(2);
  private static final int PERIODS = 8;
  private static final int TRANSACTION_ROWS = 1_000;
  private static final Duration LOOK_EVERY = Duration.ofMillis(200);
  private static final int RETENTION_SECONDS = 10;
  private static final int MAX_LAG_SECONDS = 1;
  private static final int MAX_REPEAT_LAG_SECONDS = 5;
  private static final int MAX_AGE_SECONDS = 25;

  private static final String WRITE =
      """
      INSERT INTO unstale.outbox (cache_key)
      SELECT 'product:' || n FROM generate_series(?, ?) n
      """;
  private static final String LOOK =
      """
      SELECT
        (SELECT extract(epoch FROM now() - created_at) FROM unstale.outbox
          WHERE txid >= pg_snapshot_xmax(t.applied) ORDER BY txid, id LIMIT 1),
        (SELECT extract(epoch FROM now() - created_at) FROM unstale.outbox
          WHERE txid >= pg_snapshot_xmax(t.repeated) ORDER BY txid, id LIMIT 1),
        (SELECT extract(epoch FROM now() - created_at) FROM unstale.outbox
          WHERE (txid, id) > (p.txid, p.id) ORDER BY txid, id LIMIT 1),
        pg_total_relation_size('unstale.outbox') / 1048576.0
      FROM unstale.target t, unstale.pruned p
      """;

  /** The ages, in seconds, of the oldest rows not applied, not repeated and not pruned. */
  private record Look(double lag, double repeatLag, double oldest, double megabytes) {
    boolean isBehind() {
      return lag > MAX_LAG_SECONDS
          || repeatLag > MAX_REPEAT_LAG_SECONDS
          || oldest > MAX_AGE_SECONDS;
    }
  }

  private final PreparedStatement write;
  private final PreparedStatement look;
  private final Table table =
      new Table(
          "Second", "Rows/s", "Writer held back, %", "Worst lag, s", "Oldest row, s", "Outbox, MB");
  private long rows;

  private Sustained(PreparedStatement write, PreparedStatement look) {
    this.write = write;
    this.look = look;
  }

  static void run(Plan plan, RelayOptions options) throws SQLException, InterruptedException {
    RelayOptions shortRetention = options.withFlag("--retention=" + RETENTION_SECONDS + "s");
    try (Rig rig =
            Rig.ofUnstale(
                shortRetention, "autovacuum_naptime=5s", "autovacuum_vacuum_cost_delay=0");
        Connection connection = rig.database().connect();
        PreparedStatement write = connection.prepareStatement(WRITE);
        PreparedStatement look = connection.prepareStatement(LOOK)) {
      TestDatabase.execute(connection, "SET enable_seqscan = off; SET jit = off");
      new Sustained(write, look).run(plan.scaled(RUN_TIME).dividedBy(PERIODS));
    }
  }

  private void run(Duration period) throws SQLException, InterruptedException {
    double lasting = 0;
    for (int n = 1; n <= PERIODS; n++) {
      double rate = writeFor(period, period.multipliedBy(n).toSeconds());
      // The first quarter fills the outbox, with nothing yet to prune.
      lasting += n > PERIODS / 4 ? rate / (PERIODS - PERIODS / 4) : 0;
    }
    Report.heading("Sustained rate");
    Report.paragraph(
        "%s rows/s over the last three quarters of the run, with a retention of %d s."
            .formatted(Report.number(lasting), RETENTION_SECONDS));
    table.print();
  }

  private double writeFor(Duration period, long endSecond)
      throws SQLException, InterruptedException {
    long start = System.nanoTime();
    long rowsBefore = rows;
    long heldNanos = 0;
    double worstLag = 0;
    Look last;
    do {
      last = look();
      worstLag = Math.max(worstLag, last.lag());
      if (last.isBehind()) {
        Thread.sleep(LOOK_EVERY.toMillis());
        heldNanos += LOOK_EVERY.toNanos();
      } else {
        writeUntilNextLook();
      }
    } while (System.nanoTime() - start < period.toNanos());
    double rate = Drain.perSecond(rows - rowsBefore, start);
    double held = 100.0 * heldNanos / (System.nanoTime() - start);
    table.row(endSecond, rate, held, worstLag, last.oldest(), last.megabytes());
    Report.progress("second %d: %s rows/s, %s", endSecond, Report.number(rate), last);
    return rate;
  }

  private void writeUntilNextLook() throws SQLException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < LOOK_EVERY.toNanos()) {
      write.setLong(1, rows + 1);
      write.setLong(2, rows + TRANSACTION_ROWS);
      rows += write.executeUpdate();
    }
  }

  private Look look() throws SQLException {
    try (ResultSet row = look.executeQuery()) {
      row.next();
      return new Look(row.getDouble(1), row.getDouble(2), row.getDouble(3), row.getDouble(4));
    }
  }
}
