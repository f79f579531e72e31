package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.DatabaseFailure;
import dev.unstale.relay.postgres.Session;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyInputStream;

/**
 * Streams the rows of a query that an operator wrote, in a read-only transaction.
 *
 * <p>It runs as a COPY, which arrives a row at a time. A cursor would fetch a fixed number of rows,
 * and so an unknown number of bytes.
 */
public final class UserQuery {

  private static final Pattern FINAL_SEMICOLON = Pattern.compile(";\\s*(--.*\\s*)*\\z");
  private static final int COPY_HEADER_BYTES = 19;

  /** With row security off, a policy that would hide rows raises an error instead. */
  private static final String READ_ONLY = "SET TRANSACTION READ ONLY; SET LOCAL row_security = off";

  private final Database database;
  private final String sql;
  private final String settings;
  private final List<String> columns;

  /** The query must return these columns, in this order and by any names. */
  public UserQuery(Database database, String sql, String... columns) {
    this(database, FINAL_SEMICOLON.matcher(sql).replaceFirst(""), READ_ONLY, List.of(columns));
  }

  private UserQuery(Database database, String sql, String settings, List<String> columns) {
    this.database = database;
    this.sql = sql;
    this.settings = settings;
    this.columns = columns;
  }

  /** This query in the place of another's {@code %s}, to be run after more SET LOCAL statements. */
  UserQuery inside(String outer, String moreSettings) {
    return new UserQuery(database, outer.formatted(sql), settings + ";" + moreSettings, columns);
  }

  /** Checks the query without running it, and returns PostgreSQL's name for each column's type. */
  public List<String> columnTypes() {
    return readOnly(this::describe);
  }

  /**
   * Hands over each row. A column is null, the bytes of a {@code bytea}, or else its text in UTF-8.
   *
   * @return the number of rows
   */
  public long forEach(Consumer<byte[] @Nullable []> rows) {
    return readOnly(session -> copy(session, rows));
  }

  private <T> T readOnly(Database.Work<T> work) {
    return LongTransaction.run(
        database,
        session -> {
          session.update(settings);
          try {
            return work.run(session);
          } catch (SQLException e) {
            throw explain(e);
          }
        });
  }

  private List<String> describe(Session session) throws SQLException {
    List<String> types = new ArrayList<>();
    try (Statement statement = session.connection().createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet none =
          statement.executeQuery("SELECT * FROM (%s\n) q LIMIT 0".formatted(sql))) {
        ResultSetMetaData found = none.getMetaData();
        for (int column = 1; column <= found.getColumnCount(); column++) {
          types.add(found.getColumnTypeName(column));
        }
      }
    }
    if (types.size() != columns.size()) {
      throw new BadSetting(
          "--query must return (%s), but it has %d column(s)"
              .formatted(String.join(", ", columns), types.size()));
    }
    return types;
  }

  private long copy(Session session, Consumer<byte[] @Nullable []> rows) throws SQLException {
    List<String> types = describe(session);
    StringJoiner casts = new StringJoiner(", ");
    for (int i = 0; i < types.size(); i++) {
      casts.add(columns.get(i) + (types.get(i).equals("bytea") ? "" : "::text"));
    }
    String copy =
        "COPY (SELECT %s FROM (%s\n) q (%s)) TO STDOUT (FORMAT binary)"
            .formatted(casts, sql, String.join(", ", columns));
    // Not closed: that would read the rest. On a failure the whole connection is dropped.
    PGCopyInputStream source =
        new PGCopyInputStream(session.connection().unwrap(PGConnection.class), copy);
    try {
      return read(new DataInputStream(new BufferedInputStream(source)), rows);
    } catch (IOException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    }
  }

  private long read(DataInputStream in, Consumer<byte[] @Nullable []> rows) throws IOException {
    in.skipNBytes(COPY_HEADER_BYTES);
    long count = 0;
    for (; in.readShort() >= 0; count++) {
      byte[] @Nullable [] row = new byte[columns.size()][];
      for (int i = 0; i < row.length; i++) {
        int length = in.readInt();
        row[i] = length < 0 ? null : in.readNBytes(length);
      }
      rows.accept(row);
    }
    in.readAllBytes(); // The server's word that the COPY succeeded comes last.
    return count;
  }

  /** The usual advice on a refusal is about Unstale's own tables, and these are the user's. */
  private RuntimeException explain(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    String said =
        String.valueOf(e.getMessage()).lines().findFirst().orElse("").replace("ERROR: ", "");
    if (state.equals("42501")) {
      return new DatabaseFailure(
          "--query was refused: " + said + ". Use a role that may read every row of its tables");
    }
    if (state.startsWith("42") || state.equals("0A000") || state.equals("25006")) {
      return new BadSetting("--query must be one valid SELECT that writes nothing: " + said);
    }
    if (state.startsWith("22")) {
      // PostgreSQL quotes the offending data, which may be a cached value.
      return new DatabaseFailure(
          "--query failed on a row's data (SQLSTATE " + state + "). Run it in psql to see which");
    }
    return database.failure(e);
  }
}
