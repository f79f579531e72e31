package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** The database's time for what an operator runs on the worst of days. */
record OperatorQueries(Plan plan, Rig rig) {
  static final String POSTGRES_SETTINGS = "shared_preload_libraries=pg_stat_statements";

  private static final String METRICS = "/metrics";
  private static final List<String> QUERIES = List.of("status", "dead list", METRICS);
  private static final String MILLIS = "Database time, ms";
  private static final int MAX_MILLIS = 200;
  private static final Pattern BACKLOG = Pattern.compile("unstale_backlog_rows\\S* [1-9]");

  private static final String COUNT_STATEMENTS =
      """
      CREATE EXTENSION pg_stat_statements;
      ALTER DATABASE %s SET pg_stat_statements.track_planning = on
      """;
  private static final String TIME_OF_ROLE =
      """
      SELECT coalesce(sum(total_plan_time + total_exec_time), 0) FROM pg_stat_statements
      WHERE userid = ?::regrole
      """;
  private static final String NOTHING_APPLIED =
      "UPDATE unstale.target SET applied = '4:4:', repeated = '4:4:'";

  private static final String DEAD_LETTERS =
      """
      INSERT INTO unstale.dead_letter (target, op, cache_key, error, attempts, failing_since, fingerprint)
      SELECT 'default', 'evict', 'product:' || n, 'NOPERM ' || n % 5, 10, now(), int8send(n)
      FROM generate_series(?, ?) n
      """;

  /**
   * Makes every row in the outbox pending again, with Redis down, and adds as many dead letters.
   */
  void run(int rows) throws Exception {
    TestDatabase admin = rig.database().asSuperuser();
    rig.relay().terminate();
    rig.redis().server().kill();
    admin.execute(NOTHING_APPLIED);
    admin.execute(COUNT_STATEMENTS.formatted(admin.name()));
    // Skips the check of the foreign key, which would take a minute.
    admin.execute("ALTER TABLE unstale.dead_letter DISABLE TRIGGER ALL");
    new Backlog(admin, DEAD_LETTERS, rows).commit();

    Results<String> results =
        plan.interleave(
            QUERIES,
            query -> {
              admin.execute("SELECT pg_stat_statements_reset()");
              ask(query);
              return Map.of(
                  MILLIS, Double.valueOf(admin.queryString(TIME_OF_ROLE, rig.database().user())));
            });
    Report.heading(
        "Operators' queries on %,d pending rows and as many dead letters".formatted(rows));
    Table.of("Query", QUERIES, results, MILLIS).print();
    Targets targets = new Targets();
    QUERIES.forEach(
        query ->
            targets.atMost(
                query + ", slowest run, ms",
                results.of(query, MILLIS).percentile(100),
                MAX_MILLIS));
    targets.print();
  }

  private void ask(String query) {
    if (query.equals(METRICS)) {
      scrape();
      return;
    }
    List<String> arguments = new ArrayList<>(List.of(query.split(" ")));
    arguments.add("--database-url=" + rig.database().url());
    CommandResult result = RelayProcess.command(arguments.toArray(String[]::new));
    // The exit status says nothing here: it is 1 for an unhealthy target too.
    if (result.stdout().isBlank()) {
      throw new IllegalStateException(query + " printed no report: " + result.stderr());
    }
  }

  /** A new relay has nothing cached. Its start-up statements count against it too. */
  private void scrape() {
    RelayProcess relay = rig.startRelay();
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .until(() -> BACKLOG.matcher(relay.get(METRICS).body()).find());
    relay.kill();
  }
}
