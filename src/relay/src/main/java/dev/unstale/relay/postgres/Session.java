package dev.unstale.relay.postgres;

import dev.unstale.relay.config.DatabaseUrl;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Statements on one borrowed connection: in its open transaction, or else each in its own. */
public final class Session implements Sql {
  private final DatabaseUrl url;
  private final Connection connection;
  private final String limitLockWaits;

  Session(DatabaseUrl url, Connection connection, String limitLockWaits) {
    this.limitLockWaits = limitLockWaits;
    this.url = url;
    this.connection = connection;
  }

  /** Returns the connection, for what needs more than a list of rows, such as a cursor. */
  public Connection connection() {
    return connection;
  }

  @Override
  public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql);
        ResultSet rows = execute(statement, parameters).getResultSet()) {
      List<T> mapped = new ArrayList<>();
      while (rows.next()) {
        mapped.add(mapper.map(rows));
      }
      return mapped;
    } catch (SQLException e) {
      throw new DatabaseFailure(url, e);
    }
  }

  @Override
  public long update(String sql, @Nullable Object... parameters) {
    try (PreparedStatement statement = prepare(sql)) {
      return execute(statement, parameters).getLargeUpdateCount();
    } catch (SQLException e) {
      throw new DatabaseFailure(url, e);
    }
  }

  /** States the isolation level in the same round trip, and leaves nothing on the connection. */
  private PreparedStatement prepare(String sql) throws SQLException {
    return connection.prepareStatement(
        connection.getAutoCommit()
            ? "BEGIN ISOLATION LEVEL READ COMMITTED;" + limitLockWaits + ";" + sql + "\n;COMMIT"
            : sql);
  }

  private PreparedStatement execute(PreparedStatement statement, @Nullable Object[] parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      Object parameter = parameters[i];
      if (parameter instanceof Duration duration) {
        statement.setObject(i + 1, duration.toString(), Types.OTHER);
      } else if (parameter instanceof Instant instant) {
        statement.setObject(i + 1, instant.atOffset(ZoneOffset.UTC));
      } else {
        statement.setObject(i + 1, parameter);
      }
    }
    statement.execute();
    if (connection.getAutoCommit()) {
      // Steps over the results of BEGIN and SET.
      statement.getMoreResults();
      statement.getMoreResults();
    }
    return statement;
  }
}
