package dev.unstale.relay.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/** An application's database and its relay, which tests see only from the outside. */
final class Shop implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  final TestDatabase database = PostgresServer.shared().createDatabase();
  final RelayProcess relay;
  private final List<String> settings = new ArrayList<>();

  /** Starts a relay that repeats no eviction, since a repeat could pass for a repair. */
  Shop(String redisUrl, String... flags) {
    settings.addAll(
        List.of("--database-url=" + database.url(), "--redis-url=" + redisUrl, "--again-delay=0"));
    settings.addAll(List.of(flags));
    relay = RelayProcess.start(List.of("-XX:TieredStopAtLevel=1"), Map.of(), settings);
    relay.awaitReady();
  }

  static List<String> keys(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }

  void evict(List<String> keys) {
    database.execute("SELECT unstale.evict_all(?)", (Object) keys.toArray(String[]::new));
  }

  /** Puts the version's own number under each key. */
  void put(List<String> keys, long version) {
    database.execute(
        "SELECT unstale.put(key, ?::text, ?) FROM unnest(?) key",
        Long.toString(version),
        version,
        keys.toArray(String[]::new));
  }

  /** Waits until the relay has recorded all rows, retries and sweeps as done, and none as dead. */
  void awaitApplied() {
    eventually(
        () ->
            assertThat(
                    database.queryLong(
                        """
        SELECT (SELECT count(*) FROM unstale.pending)
             + (SELECT count(*) FROM unstale.retry)
             + (SELECT count(*) FROM unstale.sweep WHERE waiting OR running)
        """))
                .isZero());
    assertThat(database.queryStrings("SELECT error FROM unstale.dead_letter")).isEmpty();
  }

  void eventually(ThrowingRunnable assertion) {
    try {
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(20))
          .atMost(PATIENCE)
          .untilAsserted(assertion);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(e.getMessage() + "\nThe relay's log:\n" + relay.log(), e);
    }
  }

  /** Runs an operator's command with the relay's settings, and requires it to succeed. */
  void command(String... words) {
    String[] arguments = Stream.concat(Stream.of(words), settings.stream()).toArray(String[]::new);
    RelayProcess.command(arguments).orThrow();
  }

  @Override
  public void close() {
    relay.close();
  }
}
