package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Table;
import java.util.List;

/** The cost of a row as the backlog grows to ten million, with a small heap. */
final class LargeBacklog {
  private static final int WARM_UP_ROWS = 300_000;
  private static final List<Integer> SIZES = List.of(100_000, 1_000_000, 10_000_000);

  private LargeBacklog() {}

  static void run(Plan plan, RelayOptions options) throws Exception {
    try (Rig rig =
        Rig.ofUnstale(options.withJvm(Footprint.SMALL_HEAP), OperatorQueries.POSTGRES_SETTINGS)) {
      Drain.ofLargeTransactions(rig, plan.scaled(WARM_UP_ROWS)).rowsPerSecond();
      Table table = new Table("Rows", "Rows/s", "Relay, CPU ns a row", "PostgreSQL", "Redis");
      int rows = 0;
      for (int size : SIZES) {
        rows = plan.scaled(size);
        Drain drain = Drain.ofLargeTransactions(rig, rows);
        Usage postgres = Usage.ofPostgres(rig);
        Usage redis = new Usage(rig.redis().pid());
        Usage relay = new Usage(rig.readerPid());
        double rate = drain.rowsPerSecond();
        table.row(
            (double) rows,
            rate,
            nanosPerRow(relay, rows),
            nanosPerRow(postgres, rows),
            nanosPerRow(redis, rows));
      }
      Report.heading("Cost of a row as the backlog grows");
      table.print();
      Footprint.printMemory(Usage.peakResidentMegabytes(rig.readerPid()));
      new OperatorQueries(plan, rig).run(rows);
    }
  }

  private static double nanosPerRow(Usage usage, int rows) {
    return usage.cpuSeconds() * 1e9 / rows;
  }
}
