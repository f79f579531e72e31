package dev.unstale.bench.relay.peer;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** The outbox as a queue: claim rows by deleting them, tell Redis, commit. */
public final class QueuePeer {
  private static final String CLAIM =
      """
      DELETE FROM outbox
      WHERE ctid = ANY (ARRAY(SELECT ctid FROM outbox ORDER BY id LIMIT %d FOR UPDATE SKIP LOCKED))
      RETURNING cache_key
      """;

  // A queue's statistics are always stale, so the plan is held to the index.
  private static final String SETTINGS =
      "SET synchronous_commit = off; SET enable_seqscan = off; SET enable_sort = off; SET jit = off";

  private QueuePeer() {}

  /** Takes the JDBC URL, the Redis URL, and {@code tuned} or {@code textbook}. */
  public static void main(String[] args) throws SQLException, InterruptedException {
    boolean tuned = args[2].equals("tuned");
    int batchRows = tuned ? 5_000 : 100;
    long pollMillis = tuned ? 1 : 100;
    try (Connection database = DriverManager.getConnection(args[0]);
        Statement settings = database.createStatement();
        PreparedStatement claim = database.prepareStatement(CLAIM.formatted(batchRows));
        Sink sink = new Sink(args[1])) {
      settings.execute(SETTINGS);
      database.setAutoCommit(false);
      while (true) {
        List<byte[]> keys = keys(claim);
        if (tuned) {
          sink.delete(keys);
        } else {
          keys.forEach(key -> sink.delete(List.of(key)));
        }
        database.commit();
        if (keys.size() < batchRows) {
          Thread.sleep(pollMillis);
        }
      }
    }
  }

  private static List<byte[]> keys(PreparedStatement claim) throws SQLException {
    List<byte[]> keys = new ArrayList<>();
    try (ResultSet rows = claim.executeQuery()) {
      while (rows.next()) {
        keys.add(rows.getBytes(1));
      }
    }
    return keys;
  }
}
