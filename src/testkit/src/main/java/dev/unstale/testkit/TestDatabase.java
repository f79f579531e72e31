package dev.unstale.testkit;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A database, as one role sees it. All roles of a server have the same password.
 *
 * <p>Each {@code execute} and {@code query} call commits on a connection of its own. An {@link
 * SQLException} is thrown as the cause of an {@link IllegalStateException} with the same message.
 */
public record TestDatabase(int port, String name, String user, String password) {
  private static final AtomicInteger ROLES = new AtomicInteger();

  /** The URL as hosting providers print it: {@code postgres://user:password@host:port/name}. */
  public String url() {
    return "postgres://" + user + ":" + password + "@" + address();
  }

  /** The JDBC URL, with the user and password in it. */
  public String jdbcUrl() {
    return "jdbc:postgresql://" + address() + "?user=" + user + "&password=" + password;
  }

  /** An unpooled source of connections. */
  public DataSource dataSource() {
    var source = new PGSimpleDataSource();
    source.setUrl(jdbcUrl());
    return source;
  }

  /** A new connection in auto-commit mode, which the caller closes. */
  public Connection connect() {
    return Unchecked.get(() -> dataSource().getConnection());
  }

  /** A new connection with auto-commit off, which the caller closes. */
  public Connection begin() {
    Connection connection = connect();
    Unchecked.run(() -> connection.setAutoCommit(false));
    return connection;
  }

  public TestDatabase asSuperuser() {
    return as(PostgresServer.SUPERUSER);
  }

  /** This database as a new role that can log in and has been granted nothing. */
  public TestDatabase createRole() {
    String role = "role" + ROLES.incrementAndGet();
    asSuperuser().execute("CREATE ROLE " + role + " LOGIN PASSWORD '" + password + "'");
    return as(role);
  }

  /** This database through another port: that of a proxy, a pooler or a standby. */
  public TestDatabase via(int otherPort) {
    return new TestDatabase(otherPort, name, user, password);
  }

  /** Runs SQL. With no parameters it is sent as it stands, and may be a whole script. */
  public void execute(String sql, @Nullable Object... parameters) {
    Unchecked.run(
        () -> {
          try (Connection connection = connect()) {
            execute(connection, sql, parameters);
          }
        });
  }

  /** Runs SQL on the caller's connection, and so in the caller's transaction. */
  public static void execute(Connection connection, String sql, @Nullable Object... parameters) {
    Unchecked.run(() -> run(connection, sql, parameters).close());
  }

  /** Every row, each column as text. */
  public List<List<@Nullable String>> queryRows(String sql, @Nullable Object... parameters) {
    return Unchecked.get(
        () -> {
          try (Connection connection = connect();
              ResultSet result = run(connection, sql, parameters).getResultSet()) {
            return rows(result);
          }
        });
  }

  /** The first column of every row as text, where SQL's NULL reads "null". */
  public List<String> queryStrings(String sql, @Nullable Object... parameters) {
    return queryRows(sql, parameters).stream().map(row -> String.valueOf(row.get(0))).toList();
  }

  /** The first column of the only row. */
  public String queryString(String sql, @Nullable Object... parameters) {
    List<String> values = queryStrings(sql, parameters);
    if (values.size() != 1) {
      throw new IllegalStateException("Expected one row but got " + values.size() + ": " + sql);
    }
    return values.get(0);
  }

  public long queryLong(String sql, @Nullable Object... parameters) {
    return Long.parseLong(queryString(sql, parameters));
  }

  public boolean queryBoolean(String sql, @Nullable Object... parameters) {
    return queryString(sql, parameters).equals("t");
  }

  /** Runs pg_dump, and returns the archive. */
  public Path dump() {
    Path archive = Janitor.newFolder("dump").resolve("archive");
    runProgram("pg_dump", "--format=custom", "--no-sync", "--file=" + archive);
    return archive;
  }

  /** Runs pg_restore. This role comes to own all that is restored. */
  public void restore(Path archive) {
    runProgram("pg_restore", "--no-owner", "--exit-on-error", archive.toString());
  }

  private void runProgram(String program, String... arguments) {
    var command = new ArrayList<>(List.of(Programs.postgres(program), "--dbname=" + url()));
    command.addAll(List.of(arguments));
    CommandResult.of(new ProcessBuilder(command)).orThrow();
  }

  private TestDatabase as(String role) {
    return new TestDatabase(port, name, role, password);
  }

  private String address() {
    return Ports.HOST + ":" + port + "/" + name;
  }

  private static Statement run(Connection connection, String sql, @Nullable Object[] parameters)
      throws SQLException {
    if (parameters.length == 0) {
      Statement statement = connection.createStatement();
      statement.setEscapeProcessing(false);
      statement.execute(sql);
      return statement;
    }
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    statement.execute();
    return statement;
  }

  private static List<List<@Nullable String>> rows(ResultSet result) throws SQLException {
    List<List<@Nullable String>> rows = new ArrayList<>();
    while (result.next()) {
      List<@Nullable String> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(result.getString(i));
      }
      rows.add(row);
    }
    return rows;
  }
}
