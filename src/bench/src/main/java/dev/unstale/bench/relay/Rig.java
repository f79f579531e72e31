package dev.unstale.bench.relay;

import dev.unstale.bench.relay.peer.DebeziumPeer;
import dev.unstale.bench.relay.peer.QueuePeer;
import dev.unstale.testkit.JavaProcess;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A fresh PostgreSQL, a fresh Redis, and one reader between them. */
final class Rig implements AutoCloseable {
  private static final List<String> POSTGRES_SETTINGS =
      List.of(
          "wal_level=logical",
          "shared_buffers=512MB",
          "max_wal_size=8GB",
          "max_prepared_transactions=1000");
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final String PEER_TABLE =
      "CREATE TABLE outbox (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, cache_key text NOT NULL)";
  private static final String ALL_REPEATED =
      """
      SELECT pg_visible_in_snapshot((SELECT txid FROM unstale.outbox ORDER BY txid DESC LIMIT 1), repeated)
      FROM unstale.target
      """;

  private final Reader reader;
  private final RelayOptions options;
  private final Keyspace redis;
  private final PostgresServer postgres;
  private final TestDatabase database;
  private @Nullable RelayProcess relay;
  private @Nullable JavaProcess peer;
  private int prefixes;

  /** Returns once the reader has deleted a first key. */
  Rig(Reader reader, RelayOptions options, Keyspace redis, String... postgresSettings) {
    List<String> settings = new ArrayList<>(POSTGRES_SETTINGS);
    settings.addAll(List.of(postgresSettings));
    this.reader = reader;
    this.options = options;
    this.redis = redis;
    postgres = PostgresServer.start(settings.toArray(String[]::new));
    database = postgres.createDatabase();
    if (reader == Reader.UNSTALE) {
      startRelay().awaitReady();
    } else {
      database.execute(PEER_TABLE);
      peer = startPeer();
    }
    awaitGone(evictOne());
  }

  static Rig ofUnstale(RelayOptions options, String... postgresSettings) {
    return new Rig(Reader.UNSTALE, options, Keyspace.standalone(), postgresSettings);
  }

  Reader reader() {
    return reader;
  }

  Keyspace redis() {
    return redis;
  }

  TestDatabase database() {
    return database;
  }

  RelayProcess relay() {
    return Objects.requireNonNull(relay);
  }

  String table() {
    return reader == Reader.UNSTALE ? "unstale.outbox" : "outbox";
  }

  long readerPid() {
    return peer == null ? relay().pid() : peer.pid();
  }

  /** Starts the relay, in place of any earlier one, and does not wait for it. */
  RelayProcess startRelay() {
    if (relay != null) {
      relay.close();
    }
    List<String> flags = new ArrayList<>(options.flags());
    flags.addAll(List.of("--database-url=" + database.url(), "--redis-url=" + redis.url()));
    relay = RelayProcess.start(options.jvm(), Map.of(), flags);
    return relay;
  }

  /** A prefix that no earlier stage has used, so that late work of theirs cannot count. */
  String newPrefix() {
    return "product" + prefixes++;
  }

  /** Caches one key, commits its eviction and returns it. */
  String evictOne() {
    String prefix = newPrefix();
    redis.fill(prefix, 1);
    database.execute("INSERT INTO " + table() + " (cache_key) VALUES (?)", prefix + ":0");
    return prefix + ":0";
  }

  void awaitGone(String key) {
    await(() -> !redis.contains(key));
  }

  /** Lets the reader finish what the last stage left it to do. */
  void settle() {
    if (reader == Reader.UNSTALE) {
      await(Duration.ofMillis(100), () -> database.queryBoolean(ALL_REPEATED));
    } else if (reader == Reader.QUEUE || reader == Reader.POLLER) {
      database.execute("VACUUM (TRUNCATE false) outbox");
    }
  }

  void pauseReader() {
    Runnable pause = peer == null ? relay()::pause : peer::pause;
    pause.run();
  }

  void resumeReader() {
    Runnable resume = peer == null ? relay()::resume : peer::resume;
    resume.run();
  }

  /** Waits closely enough to time by: a look at Redis every 2 ms takes about 1% of a core. */
  void await(BooleanSupplier condition) {
    await(Duration.ofMillis(2), condition);
  }

  void await(Duration interval, BooleanSupplier condition) {
    ProcessHandle process = ProcessHandle.of(readerPid()).orElse(null);
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      long waited = System.nanoTime() - start;
      if (waited > PATIENCE.toNanos() || process == null || !process.isAlive()) {
        throw new IllegalStateException(reader + " is stuck or has exited:\n" + readerLog());
      }
      LockSupport.parkNanos(interval.toNanos());
    }
  }

  String readerLog() {
    return peer == null ? relay().log() : peer.log();
  }

  @Override
  public void close() {
    if (peer != null) {
      peer.close();
    }
    if (relay != null) {
      relay.close();
    }
    postgres.close();
    redis.close();
  }

  private JavaProcess startPeer() {
    return switch (reader) {
      case QUEUE -> startPeer(QueuePeer.class, database.jdbcUrl(), "tuned");
      case POLLER -> startPeer(QueuePeer.class, database.jdbcUrl(), "textbook");
      case DEBEZIUM_TUNED -> startPeer(DebeziumPeer.class, database.asSuperuser().url(), "tuned");
      case DEBEZIUM -> startPeer(DebeziumPeer.class, database.asSuperuser().url(), "defaults");
      case UNSTALE, FLOOR -> throw new IllegalArgumentException(reader + " is no peer");
    };
  }

  private JavaProcess startPeer(Class<?> main, String databaseUrl, String variant) {
    return JavaProcess.start(List.of(), main, databaseUrl, redis.url(), variant);
  }
}
