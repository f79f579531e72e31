package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Table;
import java.util.List;
import java.util.Map;

/** The drain into a Redis Cluster. */
final class ClusterDrain {
  private static final int ROWS = 300_000;
  private static final String RATE = "20 transactions, rows/s";

  private ClusterDrain() {}

  static void run(Plan plan, RelayOptions options) throws Exception {
    int rows = plan.scaled(ROWS);
    List<Reader> readers = List.of(Reader.UNSTALE);
    try (Rig rig = new Rig(Reader.UNSTALE, options, Keyspace.cluster())) {
      Drain.ofLargeTransactions(rig, rows).rowsPerSecond();
      var results =
          plan.interleave(
              readers,
              reader -> Map.of(RATE, Drain.ofLargeTransactions(rig, rows).rowsPerSecond()));
      Report.heading("Drain of %,d rows into a Cluster of three primaries".formatted(rows));
      Table.of("Reader", readers, results, RATE).print();
    }
  }
}
