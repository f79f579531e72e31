package dev.unstale.chaos;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;

/** The application's side of the database. */
final class Items implements AutoCloseable {
  /** How a transaction tells the cache. A filled item is never put. */
  enum Notice {
    PUT,
    EVICT,
    EVICT_AT_VERSION
  }

  /** One transaction, which stays open for {@code linger} after its last write. */
  record Change(
      Item item, Notice notice, int ticket, boolean again, Duration linger, boolean rollBack) {}

  private static final String SCHEMA =
      """
      CREATE TABLE item AS SELECT id, 0::bigint AS version FROM generate_series(0, %d - 1) id;
      ALTER TABLE item ADD PRIMARY KEY (id);
      CREATE TABLE receipt (ticket integer NOT NULL);

      -- The ticket comes first, so that the order of transaction ids is not that of versions.
      CREATE FUNCTION change(item_id integer, key text, notice text, ticket integer, repeats boolean)
      RETURNS bigint LANGUAGE plpgsql AS $$
      DECLARE
        new_version bigint;
      BEGIN
        INSERT INTO receipt VALUES (ticket);
        INSERT INTO unstale.outbox (cache_key, again) VALUES ('%s' || ticket, repeats);
        UPDATE item SET version = version + 1 WHERE id = item_id RETURNING version INTO new_version;
        IF notice = 'PUT' THEN
          PERFORM unstale.put(key, '<version ' || new_version || ' took 0>', new_version);
        ELSIF notice = 'EVICT_AT_VERSION' THEN
          PERFORM unstale.evict(key, new_version);
        ELSE
          INSERT INTO unstale.outbox (cache_key, again) VALUES (key, repeats);
        END IF;
        RETURN new_version;
      END $$
      """;

  private final HikariDataSource pool;

  Items(String jdbcUrl, int connections) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(jdbcUrl);
    config.setMaximumPoolSize(connections);
    config.setConnectionTimeout(500);
    config.setValidationTimeout(250);
    pool = new HikariDataSource(config);
  }

  static void create(TestDatabase database) {
    database.execute(SCHEMA.formatted(Item.COUNT, Tickets.PREFIX));
  }

  long version(Item item) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement select =
            connection.prepareStatement("SELECT version FROM item WHERE id = ?")) {
      select.setInt(1, item.id());
      return onlyNumber(select);
    }
  }

  /** Returns the version written. After an exception, the change may or may not have committed. */
  long write(Change change) throws SQLException {
    try (Connection connection = pool.getConnection();
        PreparedStatement call = connection.prepareStatement("SELECT change(?, ?, ?, ?, ?)")) {
      connection.setAutoCommit(false);
      call.setInt(1, change.item().id());
      call.setString(2, change.item().key());
      call.setString(3, change.notice().name());
      call.setInt(4, change.ticket());
      call.setBoolean(5, change.again());
      long version = onlyNumber(call);
      Waiting.sleep(change.linger());
      if (change.rollBack()) {
        connection.rollback();
      } else {
        connection.commit();
      }
      return version;
    }
  }

  @Override
  public void close() {
    pool.close();
  }

  private static long onlyNumber(PreparedStatement query) throws SQLException {
    try (ResultSet row = query.executeQuery()) {
      row.next();
      return row.getLong(1);
    }
  }
}
