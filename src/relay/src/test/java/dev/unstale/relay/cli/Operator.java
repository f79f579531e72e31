package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Someone at a shell, with a migrated database and a Redis. Commands run in this process. */
final class Operator implements AutoCloseable {

  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final String HOSTILE = "a\u001b[2J\n\"'\\ \u009b\u202e$(x)%s@{|}";

  final TestDatabase database = PostgresServer.shared().createDatabase();
  final RedisServer redis;
  final Map<String, String> environment = new HashMap<>();

  Operator(String... redisConfig) {
    redis = RedisServer.start(redisConfig);
    environment.put("UNSTALE_DATABASE_URL", database.url());
    environment.put("UNSTALE_REDIS_URL", redis.url());
    run("migrate").orThrow();
  }

  /** Whatever the command and its outcome, nothing that it prints may steer a terminal. */
  CommandResult run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode = Main.execute(environment, new PrintWriter(out), new PrintWriter(err), arguments);
    assertThat(out + "\n" + err).doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\n]]");
    return new CommandResult(exitCode, out.toString(), err.toString());
  }

  /** Runs a command that must end with this status, and returns all that it printed. */
  String says(int exitCode, String... arguments) {
    CommandResult result = run(arguments);
    String printed = result.stdout() + result.stderr();
    assertThat(result.exitCode()).as(printed).isEqualTo(exitCode);
    return printed;
  }

  JsonObject json(String... arguments) {
    String[] withJson =
        Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new);
    CommandResult result = run(withJson);
    assertThat(result.stdout()).as(result.stderr()).hasLineCount(1);
    return JsonParser.parseString(result.stdout()).getAsJsonObject();
  }

  /** One field of each object in an array of a report. */
  static List<String> column(JsonObject report, String array, String field) {
    return report.getAsJsonArray(array).asList().stream()
        .map(element -> element.getAsJsonObject().get(field).getAsString())
        .toList();
  }

  /** A target that has applied everything so far, as its leader would leave the row. */
  void addTarget(String name) {
    database.execute(
        """
        INSERT INTO unstale.target (name, retention, key_prefix, applied, repeated, leader, lease_until)
        VALUES (?, '15 minutes', '', pg_current_snapshot(), pg_current_snapshot(), 'relay-1', 'infinity')
        """,
        name);
  }

  /** Adds a dead letter for each key that a SQL expression over {@code i} gives. */
  void addDeadLetters(String target, String keyExpression, int count, String error) {
    database.execute(
        """
        INSERT INTO unstale.dead_letter (target, op, cache_key, error, attempts, failing_since, fingerprint)
        SELECT ?, 'evict', key, ?, 10, now(), unstale.fingerprint('evict', key)
        FROM generate_series(1, ?) i, LATERAL (SELECT %s) k (key)
        """
            .formatted(keyExpression),
        target,
        error,
        count);
  }

  RelayProcess startRelay(String... flags) {
    RelayProcess relay = RelayProcess.start(database.url(), redis.url(), flags).awaitReady();
    until(() -> run("status").exitCode() == 0);
    return relay;
  }

  static void until(Callable<Boolean> condition) {
    await().atMost(PATIENCE).pollInSameThread().until(condition);
  }

  @Override
  public void close() {
    redis.close();
  }
}
