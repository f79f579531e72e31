package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A backlog of puts, timed until every value is in Redis. */
final class Puts {
  /** The value and its fence. */
  static final int KEYS_PER_PUT = 2;

  private static final int ROWS = 200_000;
  private static final int VALUE_BYTES = 200;
  private static final String RATE = "Rows/s";

  private Puts() {}

  static void run(Plan plan, RelayOptions options) throws Exception {
    int rows = plan.scaled(ROWS);
    List<Reader> readers =
        plan.peers() ? List.of(Reader.UNSTALE, Reader.FLOOR) : List.of(Reader.UNSTALE);
    Results<Reader> results =
        plan.interleave(
            readers,
            reader -> {
              if (reader == Reader.FLOOR) {
                return Map.of(RATE, BareScript.putsPerSecond(rows, VALUE_BYTES));
              }
              try (Rig rig = Rig.ofUnstale(options)) {
                rowsPerSecond(rig, rows / 2, VALUE_BYTES);
                return Map.of(RATE, rowsPerSecond(rig, rows, VALUE_BYTES));
              }
            });
    Report.heading("Drain of %,d puts of %d bytes".formatted(rows, VALUE_BYTES));
    Table.of("Reader", readers, results, RATE).print();
    if (plan.peers()) {
      double share = results.ratio(Reader.UNSTALE, Reader.FLOOR, RATE);
      new Targets().atLeast("Share of Redis alone, running the same script", share, 0.6).print();
    }
  }

  static double rowsPerSecond(Rig rig, int rows, int valueBytes) throws SQLException {
    Backlog backlog = Backlog.ofPuts(rig, rig.newPrefix(), rows, valueBytes);
    rig.settle();
    long keysAfter = rig.redis().size() + (long) KEYS_PER_PUT * rows;
    long start = System.nanoTime();
    backlog.commit();
    rig.await(() -> rig.redis().size() >= keysAfter);
    return Drain.perSecond(rows, start);
  }
}
