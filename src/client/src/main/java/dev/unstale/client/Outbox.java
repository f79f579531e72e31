package dev.unstale.client;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * Appends outbox rows on the caller's connection. None asks for the second eviction, which only
 * readers without the lease need.
 */
final class Outbox {

  private static final String EVICT =
      "INSERT INTO unstale.outbox (cache_key, again) VALUES (?, false)";

  private static final String EVICT_ALL =
      "INSERT INTO unstale.outbox (cache_key, again) SELECT unnest(?::text[]), false";

  private static final String EVICT_BELOW =
      "INSERT INTO unstale.outbox (cache_key, version, again) VALUES (?, ?, false)";

  private static final String EVICT_PREFIX =
      "INSERT INTO unstale.outbox (op, cache_key, again) VALUES ('evict_prefix', ?, false)";

  private static final String PUT =
      """
      INSERT INTO unstale.outbox (op, cache_key, bytes, version, ttl, again)
      VALUES ('put', ?, ?, ?, ? * interval '1 millisecond', false)
      """;

  private static final String BLOOM_ADD =
      "INSERT INTO unstale.outbox (op, cache_key, value, again) VALUES ('bloom_add', ?, ?, false)";

  private Outbox() {}

  static void evict(Connection connection, List<String> cacheKeys) throws SQLException {
    if (cacheKeys.size() == 1) {
      insert(connection, EVICT, cacheKeys.get(0));
    } else if (!cacheKeys.isEmpty()) {
      insert(connection, EVICT_ALL, connection.createArrayOf("text", cacheKeys.toArray()));
    }
  }

  static void evict(Connection connection, String cacheKey, long version) throws SQLException {
    insert(connection, EVICT_BELOW, cacheKey, checked(version));
  }

  static void evictPrefix(Connection connection, String prefix) throws SQLException {
    insert(connection, EVICT_PREFIX, prefix);
  }

  static void put(Connection connection, String cacheKey, byte[] bytes, long version, Duration ttl)
      throws SQLException {
    insert(connection, PUT, cacheKey, bytes, checked(version), ttl.toMillis());
  }

  static void bloomAdd(Connection connection, String filter, String item) throws SQLException {
    insert(connection, BLOOM_ADD, filter, item);
  }

  /** Checked here, since PostgreSQL's refusal would abort the caller's transaction. */
  private static long checked(long version) {
    Checks.that(version >= 0, "A version must not be negative, but is " + version);
    return version;
  }

  private static void insert(Connection connection, String sql, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      statement.executeUpdate();
    } catch (SQLException e) {
      throw withRemedy(e);
    }
  }

  private static SQLException withRemedy(SQLException e) {
    String remedy =
        switch (String.valueOf(e.getSQLState())) {
          case "42P01", "3F000" -> "The outbox is missing. Run: unstale migrate";
          case "42501" ->
              "This role may not write the outbox. Run: SELECT unstale.grant_writer('ROLE')";
          default -> null;
        };
    return remedy == null ? e : new SQLException(remedy, e.getSQLState(), e);
  }
}
