package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;

/** A database with a table of items, and the packaged relay between it and a Redis deployment. */
final class Stack implements AutoCloseable {

  private static final class Standalone {
    static final RedisServer REDIS = RedisServer.start();
    static final Stack STACK = new Stack(REDIS.url());
  }

  final String redisUrl;
  final TestDatabase database = PostgresServer.shared().createDatabase();
  final HikariDataSource pool = new HikariDataSource();
  final RelayProcess relay;

  Stack(String redisUrl, String... flags) {
    this.redisUrl = redisUrl;
    database.execute(
        "CREATE TABLE item (cache text, id bigint, name text, PRIMARY KEY (cache, id))");
    relay = RelayProcess.start(database.url(), redisUrl, flags).awaitReady();
    pool.setJdbcUrl(database.jdbcUrl());
    pool.setMinimumIdle(0);
  }

  /** One stack for all tests of the JVM that break none of it. */
  static Stack shared() {
    return Standalone.STACK;
  }

  static RedisServer sharedRedis() {
    return Standalone.REDIS;
  }

  static void write(Connection connection, String cache, long id, String name) {
    TestDatabase.execute(
        connection,
        "INSERT INTO item VALUES (?, ?, ?) ON CONFLICT (cache, id) DO UPDATE SET name = excluded.name",
        cache,
        id,
        name);
  }

  static String read(Connection connection, String cache, long id) throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement("SELECT name FROM item WHERE cache = ? AND id = ?")) {
      select.setString(1, cache);
      select.setLong(2, id);
      try (ResultSet rows = select.executeQuery()) {
        return rows.next() ? rows.getString(1) : null;
      }
    }
  }

  Source source(String cache) {
    return new Source(
        id -> {
          try (Connection connection = pool.getConnection()) {
            return read(connection, cache, id);
          }
        });
  }

  /** Writes an item, and in the same transaction runs SQL of the caller's, if there is any. */
  void commit(String cache, long id, String name, String... statements) {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      write(connection, cache, id, name);
      for (String sql : statements) {
        TestDatabase.execute(connection, sql);
      }
      connection.commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** An eviction with no second one behind it, which would hide a lost race. */
  static String evictOnce(String op, String cacheKey) {
    return "INSERT INTO unstale.outbox (op, cache_key, again) VALUES ('%s', '%s', false)"
        .formatted(op, cacheKey);
  }

  /** Waits until all that has committed has reached this client's L1, and no sweep is open. */
  void awaitCaughtUp(Unstale client) {
    awaitApplied(client);
    Waits.eventually(
        () ->
            assertThat(
                    database.queryLong(
                        "SELECT count(*) FROM unstale.sweep WHERE waiting OR running"))
                .isZero());
  }

  /**
   * Does what {@link #awaitPromise} does, with rows of its own so as not to wait for a heartbeat.
   */
  void awaitApplied(Unstale client) {
    awaitPromise(client, () -> commit("nudge", 0, "", evictOnce("evict", "nudge")));
  }

  /** Waits until the relay has vouched, to this client, for the moment of this call. */
  static void awaitPromise(Unstale client) {
    awaitPromise(client, () -> {});
  }

  private static void awaitPromise(Unstale client, Runnable eachTime) {
    long start = System.nanoTime();
    Waits.eventually(
        () -> {
          eachTime.run();
          Duration since = Duration.ofNanos(System.nanoTime() - start);
          assertThat(client.status().streamLag())
              .hasValueSatisfying(lag -> assertThat(lag).isLessThan(since));
        });
  }

  @Override
  public void close() {
    relay.close();
    pool.close();
  }
}
