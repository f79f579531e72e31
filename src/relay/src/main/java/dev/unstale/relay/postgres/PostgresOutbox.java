package dev.unstale.relay.postgres;

import dev.unstale.relay.model.Cursor;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Surprise;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** Reads the outbox for one term, on a connection of its own. */
public final class PostgresOutbox implements Outbox {
  private static final int MAX_PAGE_KEYS = 4000;
  private static final int MAX_PAGE_ROWS = 1000;
  private static final int MAX_PAGE_BYTES = 1 << 20;

  /** How long to do without the quick way of reading, after a page that it did not suit. */
  private static final int WHOLE_PAGES_AFTER_MISS = 16;

  private static final int TIMEOUT_MILLIS = 2500;

  private static final String SNAPSHOT =
      "SELECT pg_current_snapshot(), (SELECT id FROM unstale.live_log)";

  private static final String READ_KEYS =
      "SELECT * FROM unstale.read_keys(?::xid8[], ?::bigint[], ?::xid8[], ?, ?)";
  private static final String READ_ROWS =
      "SELECT * FROM unstale.read_rows(?::xid8[], ?::bigint[], ?::xid8[], ?, ?, ?, ?, ?)";

  // At SERIALIZABLE, even a plain read of the outbox can make a business transaction fail. A direct
  // connection sets its default, because the driver runs a statement that it has prepared on the
  // server in another transaction than a SET before it.
  private static final String ISOLATE_SESSION =
      "SET default_transaction_isolation = 'read committed'";
  private static final String ISOLATE_STATEMENT = "SET transaction_isolation = 'read committed';";

  private final Database database;
  private final Connection connection;
  private final String target;
  private final String logId;
  private final PreparedStatement snapshot;
  private final PreparedStatement readKeys;
  private final PreparedStatement readRows;
  private int pagesToReadWhole;

  public PostgresOutbox(Database database, String target, Lease lease) {
    this.database = database;
    this.target = target;
    this.logId = lease.logId();
    this.connection = database.connection();
    try {
      connection.setNetworkTimeout(Runnable::run, TIMEOUT_MILLIS);
      boolean direct = isDirect();
      if (direct) {
        prepare(ISOLATE_SESSION, false).execute();
      }
      String isolate = direct ? "" : ISOLATE_STATEMENT;
      snapshot = prepare(SNAPSHOT, direct);
      readKeys = prepare(isolate + READ_KEYS, direct);
      readRows = prepare(isolate + READ_ROWS, direct);
    } catch (SQLException e) {
      throw database.discard(connection, database.failure(e));
    }
  }

  @Override
  public Position snapshot() {
    try (ResultSet row = snapshot.executeQuery()) {
      if (!row.next() || !logId.equals(row.getString(2))) {
        throw new Surprise("PostgreSQL has crashed, failed over or been restored");
      }
      return Position.parse(row.getString(1));
    } catch (SQLException e) {
      throw database.discard(connection, database.failure(e));
    }
  }

  /** Most rows are plain evictions, which read several times faster as one string. */
  @Override
  public Page read(Cursor cursor, boolean repeating) {
    try {
      if (pagesToReadWhole == 0) {
        Page page = readKeys(cursor, repeating);
        if (page != null) {
          return page;
        }
        pagesToReadWhole = WHOLE_PAGES_AFTER_MISS;
      }
      pagesToReadWhole--;
      return readRows(cursor, repeating, MAX_PAGE_ROWS);
    } catch (SQLException e) {
      throw database.discard(connection, database.failure(e));
    }
  }

  /** The connection has this term's settings and statements on it, so nobody else gets it. */
  @Override
  public void close() {
    database.evict(connection);
  }

  /** Returns null unless the other rows are few and small enough to be fetched one by one. */
  private @Nullable Page readKeys(Cursor cursor, boolean repeating) throws SQLException {
    try (ResultSet page = execute(readKeys, cursor, MAX_PAGE_KEYS, repeating)) {
      page.next();
      int scanned = page.getInt("scanned");
      String joined = page.getString("keys");
      List<String> keys = joined == null ? List.of() : Arrays.asList(joined.split("\n", -1));
      Cursor others = rangesOfOneRow(page.getString("others"));
      if (page.getInt("plain") != keys.size() || others.ranges().size() > scanned / 4) {
        return null;
      }
      Page fetched = others.isAtEnd() ? Page.EMPTY : readRows(others, repeating, 1);
      if (!fetched.isLast()) {
        return null;
      }
      Cursor rest =
          scanned < MAX_PAGE_KEYS
              ? Cursor.END
              : cursor.after(Long.parseLong(page.getString("last_txid")), page.getLong("last_id"));
      return new Page(keys, fetched.rows(), page.getLong("age_micros"), rest);
    }
  }

  private static Cursor rangesOfOneRow(@Nullable String txidsAndIds) {
    String[] numbers = txidsAndIds == null ? new String[0] : txidsAndIds.split(" ", -1);
    List<Cursor.Range> ranges = new ArrayList<>();
    for (int i = 0; i < numbers.length; i += 2) {
      long txid = Long.parseLong(numbers[i]);
      ranges.add(new Cursor.Range(txid, Long.parseLong(numbers[i + 1]) - 1, txid + 1));
    }
    return new Cursor(ranges);
  }

  private Page readRows(Cursor cursor, boolean repeating, int rowsPerRange) throws SQLException {
    readRows.setInt(6, MAX_PAGE_BYTES);
    readRows.setString(7, target);
    readRows.setInt(8, rowsPerRange);
    try (ResultSet result = execute(readRows, cursor, MAX_PAGE_ROWS, repeating)) {
      List<Row> rows = new ArrayList<>();
      Cursor rest = Cursor.END;
      long ageMicros = 0;
      for (int scanned = 1; result.next(); scanned++) {
        String op = result.getString("op");
        if (op != null) {
          Row row = row(result, Op.of(op));
          rows.add(row);
          ageMicros = Math.max(ageMicros, row.ageMicros());
        }
        if (scanned == MAX_PAGE_ROWS || result.getBoolean("is_full")) {
          rest = cursor.after(Long.parseLong(result.getString("txid")), result.getLong("id"));
        }
      }
      return new Page(List.of(), rows, ageMicros, rest);
    }
  }

  private static Row row(ResultSet result, Op op) throws SQLException {
    byte[] text = result.getBytes("value");
    return new Row(
        result.getLong("id"),
        op,
        result.getString("cache_key"),
        longOr(result, "version", Row.NO_VERSION),
        text != null ? text : result.getBytes("bytes"),
        longOr(result, "ttl_millis", Row.NO_TTL),
        result.getBoolean("again"),
        result.getLong("age_micros"),
        result.getInt("attempts"),
        result.getString("failing_since"));
  }

  private static long longOr(ResultSet result, String column, long ifNull) throws SQLException {
    long value = result.getLong(column);
    return result.wasNull() ? ifNull : value;
  }

  /** A pooler names a process of its own when it greets a client. */
  private boolean isDirect() throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet backend = statement.executeQuery("SELECT pg_backend_pid()")) {
      return backend.next()
          && backend.getInt(1) == connection.unwrap(PGConnection.class).getBackendPID();
    }
  }

  /** Only a direct connection can keep a statement on the server between calls. */
  private PreparedStatement prepare(String sql, boolean direct) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.unwrap(PGStatement.class).setPrepareThreshold(direct ? 1 : 0);
    return statement;
  }

  private static ResultSet execute(
      PreparedStatement statement, Cursor cursor, int maxRows, boolean repeating)
      throws SQLException {
    statement.setObject(1, array(cursor, Cursor.Range::fromTxid), Types.OTHER);
    statement.setObject(2, array(cursor, Cursor.Range::afterId), Types.OTHER);
    statement.setObject(3, array(cursor, Cursor.Range::beforeTxid), Types.OTHER);
    statement.setInt(4, maxRows);
    statement.setBoolean(5, repeating);
    if (!statement.execute()) {
      statement.getMoreResults();
    }
    return statement.getResultSet();
  }

  private static String array(Cursor cursor, ToLongFunction<Cursor.Range> field) {
    StringJoiner array = new StringJoiner(",", "{", "}");
    for (Cursor.Range range : cursor.ranges()) {
      array.add(Long.toString(field.applyAsLong(range)));
    }
    return array.toString();
  }
}
