package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A database, the real relay and a client, on a Redis that a test brings. */
final class BloomRig implements AutoCloseable {
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static final List<String> NEVER_ADDED =
      IntStream.range(0, 100).mapToObj(n -> "never" + n).toList();

  final TestDatabase database = PostgresServer.shared().createDatabase();
  final RelayProcess relay;
  final Unstale client;
  private final String redisUrl;

  BloomRig(String redisUrl) {
    this.redisUrl = redisUrl;
    relay = RelayProcess.start(database.url(), redisUrl).awaitReady();
    // Never takes a slow relay for a stopped one, so a "maybe" always has another cause.
    client = newClient(Duration.ofMinutes(5));
  }

  Unstale newClient(Duration maxStaleness) {
    return Unstale.builder()
        .redisUrl(redisUrl)
        .maxStaleness(maxStaleness)
        .timeout(Duration.ofSeconds(5))
        .build();
  }

  CommandResult command(String... arguments) {
    return RelayProcess.command(
        Map.of("UNSTALE_DATABASE_URL", database.url(), "UNSTALE_REDIS_URL", redisUrl), arguments);
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread()
        .until(condition);
  }

  @Override
  public void close() {
    client.close();
    relay.close();
  }

  /** A tracked table of 500 rows, and the filter of the same name, which is not built yet. */
  final class Items {
    final String name = "items" + TABLES.incrementAndGet();
    final String key = new RedisKeys("default", "").bloom(name);
    final BloomFilter filter = client.bloom(name);

    Items() {
      database.execute("CREATE TABLE " + name + " (id serial)");
      insert(500);
      database.execute(
          "SELECT unstale.track('%1$s', '%1$s:{id}', bloom => '%1$s')".formatted(name));
    }

    void insert(int rows) {
      database.execute("INSERT INTO " + name + " SELECT FROM generate_series(1, ?)", rows);
    }

    Items build() {
      command("bloom", "rebuild", name, "--query=SELECT id FROM " + name).orThrow();
      eventually(this::deniesAnything);
      return this;
    }

    boolean deniesAnything() {
      return !deniedAmong(NEVER_ADDED).isEmpty();
    }

    List<String> deniedAmong(List<String> items) {
      List<String> possible = filter.retainPossible(items, Function.identity());
      return items.stream().filter(item -> !possible.contains(item)).toList();
    }

    /** Waits for the relay, and then expects the filter to be in use and to deny no row. */
    void assertComplete() {
      awaitRelay();
      List<String> ids = database.queryStrings("SELECT id FROM " + name);
      eventually(
          () -> {
            List<String> denied =
                deniedAmong(Stream.concat(ids.stream(), NEVER_ADDED.stream()).toList());
            assertThat(denied).isSubsetOf(NEVER_ADDED);
            return denied.size() > NEVER_ADDED.size() / 2;
          });
    }

    /** Waits for the relay, and then expects "maybe" for everything. */
    void assertOutOfUse() {
      awaitRelay();
      assertThat(deniesAnything()).isFalse();
    }

    /** Starts a rebuild, and returns once its query has a snapshot and is held up. */
    HeldRebuild holdRebuild(int capacity) {
      return new HeldRebuild(this, capacity);
    }
  }

  /** Returns once all that has committed is applied, by a term that has finished its repair. */
  void awaitRelay() {
    String txid =
        database.queryString("INSERT INTO unstale.outbox (cache_key) VALUES ('-') RETURNING txid");
    String applied =
        "SELECT pg_visible_in_snapshot(?::xid8, applied) AND NOT repairing FROM unstale.target";
    eventually(() -> database.queryStrings(applied, txid).equals(List.of("t")));
  }

  /** A rebuild whose query waits for an advisory lock. */
  final class HeldRebuild {
    private final Connection holder = database.begin();
    private final CompletableFuture<CommandResult> result;

    private HeldRebuild(Items items, int capacity) {
      int lock = TABLES.incrementAndGet();
      TestDatabase.execute(holder, "SELECT pg_advisory_xact_lock(?)", lock);
      String query =
          "--query=SELECT id FROM %s, pg_advisory_xact_lock(%d)".formatted(items.name, lock);
      String[] arguments = {"bloom", "rebuild", items.name, query, "--capacity=" + capacity};
      result =
          CompletableFuture.supplyAsync(() -> command(arguments), task -> new Thread(task).start());
      String waiting =
          "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = ? AND NOT granted";
      eventually(() -> database.queryLong(waiting, lock) == 1);
    }

    /**
     * After a restart of Redis: the pool tries a connection before use only once it is this old.
     */
    void awaitIdleConnection() {
      String old =
          """
          SELECT bool_and(now() - query_start > '2.5s') FROM pg_stat_activity
          WHERE datname = current_database() AND wait_event = 'advisory'
          """;
      eventually(() -> database.queryBoolean(old));
    }

    CommandResult finish() throws SQLException {
      holder.close();
      return result.join();
    }
  }
}
