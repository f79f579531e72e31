package dev.unstale.bench.commands;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Suite;
import dev.unstale.bench.harness.Table;
import dev.unstale.testkit.PostgresServer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** Every command on an empty install, at a usual size, and at ten times that. */
@Command(name = "commands", description = "Each command's time from process start to exit.")
public final class CommandsSuite extends Suite {
  private static final int USUAL_ROWS = 100_000;
  private static final String KEYS = "SELECT 'product:' || n FROM generate_series(0, %d) n";

  /** What Redis holds, but for one key in as many as the second number. */
  private static final String VALUES =
      """
      SELECT 'product:' || n, CASE WHEN (n + 1) %% %2$d = 0 THEN 'new' ELSE 'value:' || n END
      FROM generate_series(0, %1$d) n
      """;

  @Override
  protected Map<String, Measure> measures() {
    return Map.of("all", CommandsSuite::measure);
  }

  private static void measure(Plan plan) {
    int usual = plan.scaled(USUAL_ROWS);
    Map<String, List<Object>> lines = new LinkedHashMap<>();
    try (PostgresServer postgres = PostgresServer.start("max_wal_size=8GB")) {
      for (int rows : List.of(0, usual, 10 * usual)) {
        try (Install install = new Install(postgres.createDatabase(), plan.runs())) {
          timeAll(install, rows);
          install
              .millis()
              .forEach(
                  (name, millis) ->
                      lines
                          .computeIfAbsent(name, first -> new ArrayList<>(List.of(first)))
                          .add(millis));
        }
      }
    }
    Report.heading("Commands, in ms, by the number of outbox rows, of dead letters and of keys");
    Table table = new Table("Command", "0", Report.number(usual), Report.number(10.0 * usual));
    lines.values().forEach(cells -> table.row(cells.toArray()));
    table.print();
  }

  private static void timeAll(Install install, int rows) {
    install.once("migrate", "is now at version");
    install.startRelay();
    install.fill(rows);
    timeReports(install, rows);
    timeEvictions(install, rows);
    // Or its work on the rows that these append would be timed too.
    install.stopRelay();
    timeBulkChanges(install, rows);
  }

  private static void timeReports(Install install, int rows) {
    String letters = rows == 0 ? "No dead letter" : "NOPERM";
    install.once("--version", "unstale");
    install.often("status", "The outbox takes");
    install.often("targets list", "default");
    install.once("ack", "no alarm");
    install.often("doctor", "A canary went");
    install.often("dead list", letters);
    install.once("dead list --since 10m", letters);
    install.once("dead list --error rare", letters);
    install.once("dead list --key product:0", letters);
    install.once("dead show --all", letters);
    install.once("dead retry --all --dry-run", rows == 0 ? letters : "Would retry");
    install.once("why product:0", rows == 0 ? "is absent" : "holds a string");
    install.once("why nothing:0", "is absent");
    install.query("audit", "none stale", VALUES.formatted(rows - 1, rows + 1), "No stale key");
    install.query("audit", "1 in 1,000 stale", VALUES.formatted(rows - 1, 1000), "stale key");
    install.query("bloom rebuild products", "all keys", KEYS.formatted(rows), "products");
  }

  private static void timeEvictions(Install install, int rows) {
    install.often("evict other:1", "Queued 1 key");
    install.often("evict other:1 --wait", "Evicted 1 key");
    install.once("evict other:1 --direct", "Evicted 1 key");
    install.once("evict --prefix product: --wait", "Evicted 1 prefix");
    install.populateRedis(rows);
    install.once("evict --prefix product: --direct", "Evicted 1 prefix");
  }

  /** Each of the three removes a third of the dead letters. */
  private static void timeBulkChanges(Install install, int rows) {
    install.once("replay --since 1h", "Queued");
    install.once("dead retry --error first", rows == 0 ? "No dead letter" : "Queued");
    install.once("dead discard --error second", rows == 0 ? "No dead letter" : "Discarded");
    install.once("targets forget default", "Forgot");
  }
}
