package dev.unstale.bench.relay;

import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Rows that wait in 20 open transactions, to be committed at once. */
final class Backlog {
  private static final int TRANSACTIONS = 20;

  private final List<Connection> transactions;

  /** The statement inserts the rows numbered from its first parameter to its second. */
  Backlog(TestDatabase database, String insert, int rows) {
    transactions =
        IntStream.range(0, TRANSACTIONS)
            .parallel()
            .mapToObj(
                n -> {
                  Connection transaction = database.begin();
                  long first = (long) rows * n / TRANSACTIONS;
                  long last = (long) rows * (n + 1) / TRANSACTIONS - 1;
                  TestDatabase.execute(transaction, insert, first, last);
                  return transaction;
                })
            .toList();
  }

  static Backlog ofEvictions(Rig rig, String prefix, int rows) {
    String insert = "INSERT INTO %s (cache_key) SELECT '%s:' || n FROM generate_series(?, ?) n";
    return new Backlog(rig.database(), insert.formatted(rig.table(), prefix), rows);
  }

  static Backlog ofPuts(Rig rig, String prefix, int rows, int valueBytes) {
    String insert =
        """
        INSERT INTO unstale.outbox (op, cache_key, version, value)
        SELECT 'put', '%s:' || n, 1, rpad(md5(n::text), %d, md5(n::text)) FROM generate_series(?, ?) n
        """;
    return new Backlog(rig.database(), insert.formatted(prefix, valueBytes), rows);
  }

  void commit() throws SQLException {
    for (Connection transaction : transactions) {
      transaction.commit();
    }
    for (Connection transaction : transactions) {
      transaction.close();
    }
  }
}
