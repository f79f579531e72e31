package dev.unstale.relay.daemon;

import static org.awaitility.Awaitility.await;

import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.StreamEntry;
import dev.unstale.protocol.Upto;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import redis.clients.jedis.Jedis;

/** A database, a Redis, and the relays that a test starts between them. */
final class Stack implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final RedisKeys KEYS = new RedisKeys("default", "");

  final TestDatabase database;
  final RedisServer server;
  private final List<RelayProcess> relays = new ArrayList<>();

  Stack(String... redisConfig) {
    this(PostgresServer.shared().createDatabase(), redisConfig);
  }

  Stack(TestDatabase database, String... redisConfig) {
    this.database = database;
    server = RedisServer.start(redisConfig);
  }

  Jedis redis() {
    return server.client();
  }

  /** Starts a relay, and does not wait for it. */
  RelayProcess launch(String redisUrl, String... flags) {
    return adopt(RelayProcess.start(database.url(), redisUrl, flags));
  }

  /** Starts a relay that takes another way to the database, and does not wait for it. */
  RelayProcess launchThrough(TestDatabase route, String... flags) {
    return adopt(RelayProcess.start(route.url(), server.url(), flags));
  }

  /** Ends a relay when this stack closes. */
  RelayProcess adopt(RelayProcess relay) {
    relays.add(relay);
    return relay;
  }

  /** Caches a key and commits its eviction, and does not wait. */
  void cacheAndEvict(TestDatabase writer, String key) {
    redis().set(key, "stale");
    writer.execute("SELECT unstale.evict(?)", key);
  }

  void awaitGone(String... keys) {
    until(() -> redis().exists(keys) == 0);
  }

  long outboxRows() {
    return database.queryLong("SELECT count(*) FROM unstale.outbox");
  }

  RelayProcess startRelay(String... flags) {
    return launch(server.url(), flags).awaitReady();
  }

  void sql(String sql, Object... parameters) {
    database.execute(sql, parameters);
  }

  /** Runs a statement and waits until the relay has applied it. */
  void apply(String sql, Object... parameters) {
    sql(sql, parameters);
    awaitCaughtUp();
  }

  /** Waits for the relay's own promise that all that has committed so far is in Redis. */
  void awaitCaughtUp() {
    List<String> time = redis().time();
    long now = Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    until(
        () -> {
          String text = redis().get(KEYS.upto(new Primary(new Endpoint("any", 1), -1)));
          Upto upto = text == null ? Upto.UNKNOWN : Upto.parse(text);
          return upto.millis() > now && upto.prefixes().isEmpty();
        });
  }

  /** Waits until all that has committed so far has had its second eviction. */
  void awaitRepeated() {
    until(
        () ->
            database.queryBoolean(
                "SELECT coalesce(bool_and(pg_visible_in_snapshot(txid, repeated)), true)"
                    + " FROM unstale.outbox, unstale.target"));
  }

  List<StreamEntry> stream() {
    return redis().xrange(KEYS.stream(), "-", "+").stream()
        .map(entry -> entry.getFields())
        .map(StreamEntry::of)
        .toList();
  }

  static void until(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(condition);
  }

  @Override
  public void close() {
    relays.forEach(RelayProcess::close);
    server.close();
  }
}
