package dev.unstale.bench.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Samples;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/** A database, a Redis and a relay, and the times of the commands that were run against them. */
final class Install implements AutoCloseable {
  private static final String OUTBOX_ROWS =
      """
      INSERT INTO unstale.outbox (cache_key, again)
      SELECT 'product:' || n, false FROM generate_series(0, ? - 1) n
      """;

  /** Three common causes and a rare one. A thousand failed in each second before now. */
  private static final String DEAD_LETTERS =
      """
      INSERT INTO unstale.dead_letter
        (target, op, cache_key, error, attempts, failing_since, last_failed_at, fingerprint)
      SELECT 'default', 'evict', 'product:' || n,
        'NOPERM ' || CASE WHEN n = 0 THEN 'rare' ELSE (ARRAY['first', 'second', 'third'])[n % 3 + 1] END,
        10, now(), now() - n / 1000 * interval '1 second', unstale.fingerprint('evict', 'product:' || n)
      FROM generate_series(? - 1, 0, -1) n
      """;

  private static final String CAUGHT_UP =
      "SELECT NOT (repairing OR EXISTS (SELECT FROM unstale.pending)) FROM unstale.target";

  private final TestDatabase database;
  private final int runs;
  private final RedisServer redis = RedisServer.start("enable-debug-command local");
  private final List<String> settings;
  private final Map<String, Double> millis = new LinkedHashMap<>();
  private @Nullable RelayProcess relay;

  Install(TestDatabase database, int runs) {
    this.database = database;
    this.runs = runs;
    this.settings = List.of("--database-url=" + database.url(), "--redis-url=" + redis.url());
  }

  /** By the command's name in the report, in the order of the runs. */
  Map<String, Double> millis() {
    return millis;
  }

  void startRelay() {
    relay = RelayProcess.start(List.of(), Map.of(), settings).awaitReady();
  }

  void stopRelay() {
    if (relay != null) {
      relay.terminate();
    }
  }

  /** Adds this many applied outbox rows, dead letters and keys. */
  void fill(int rows) {
    database.execute(OUTBOX_ROWS, rows);
    // Skips the check of the foreign key, which would take most of the time.
    database.asSuperuser().execute("ALTER TABLE unstale.dead_letter DISABLE TRIGGER ALL");
    database.execute(DEAD_LETTERS, rows);
    database.asSuperuser().execute("ALTER TABLE unstale.dead_letter ENABLE TRIGGER ALL");
    Awaitility.await().atMost(Duration.ofMinutes(2)).until(() -> database.queryBoolean(CAUGHT_UP));
    // Or autovacuum would do it while a command is timed.
    database.execute("VACUUM ANALYZE unstale.outbox, unstale.dead_letter");
    populateRedis(rows);
  }

  /** Sets {@code product:N} to {@code value:N}, from 0 on. */
  void populateRedis(int keys) {
    redis.client().sendCommand(() -> "DEBUG".getBytes(UTF_8), "POPULATE", "" + keys, "product");
  }

  /** Takes the median of the plan's runs. */
  void often(String command, String expected) {
    record("`" + command + "`", List.of(command.split(" ")), expected, runs);
  }

  /** For a command that is slow, uses up what it works on, or is a variant of another. */
  void once(String command, String expected) {
    record("`" + command + "`", List.of(command.split(" ")), expected, 1);
  }

  /** The same, for one that takes {@code --query}. */
  void query(String command, String remark, String sql, String expected) {
    List<String> words = new ArrayList<>(List.of(command.split(" ")));
    words.add("--query=" + sql);
    record("`" + command + "`, " + remark, words, expected, 1);
  }

  @Override
  public void close() {
    if (relay != null) {
      relay.close();
    }
    redis.close();
  }

  private void record(String name, List<String> words, String expected, int times) {
    double median =
        Samples.of(DoubleStream.generate(() -> time(words, expected)).limit(times).toArray())
            .median();
    millis.put(name, median);
    Report.progress("%s: %s ms", name, Report.number(median));
  }

  /** The output shows that the work was done. The exit status is 1 for a finding too. */
  private double time(List<String> words, String expected) {
    List<String> arguments = new ArrayList<>(words);
    arguments.addAll(settings);
    long start = System.nanoTime();
    CommandResult result = RelayProcess.command(List.of(), arguments);
    long nanos = System.nanoTime() - start;
    if (!result.stdout().contains(expected)) {
      throw new IllegalStateException(words + " did not say \"" + expected + "\": " + result);
    }
    return nanos / 1e6;
  }
}
