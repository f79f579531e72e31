package dev.unstale.bench.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.bench.relay.peer.Sink;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** A backlog of evictions whose keys are all in Redis, timed until the last of them is gone. */
final class Drain {
  static final int SMALL_TRANSACTION_ROWS = 10;

  private static final String SMALL_TRANSACTIONS =
      """
      DO $$ BEGIN
        FOR low IN %3$d..%4$d - 1 BY 2 * %5$d LOOP
          INSERT INTO %1$s (cache_key)
          SELECT '%2$s:' || n FROM generate_series(low, least(low + %5$d, %4$d) - 1) n;
          SET LOCAL synchronous_commit = off;
          COMMIT;
        END LOOP;
      END $$
      """;

  /** Lets the reader at the backlog. */
  private interface Release {
    void run() throws SQLException;
  }

  private final Rig rig;
  private final long otherKeys;
  private final int rows;
  private final Release release;

  private Drain(Rig rig, String prefix, int rows, Release release) {
    // Only a relay at rest has a steady number of keys of its own.
    rig.settle();
    this.rig = rig;
    this.otherKeys = rig.redis().size();
    this.rows = rows;
    this.release = release;
    rig.redis().fill(prefix, rows);
  }

  /** The reader runs throughout, and the clock starts before the first of 20 commits. */
  static Drain ofLargeTransactions(Rig rig, int rows) {
    String prefix = rig.newPrefix();
    return new Drain(rig, prefix, rows, Backlog.ofEvictions(rig, prefix, rows)::commit);
  }

  /** No writer commits as fast as a reader reads, so the reader is frozen until all have. */
  static Drain ofSmallTransactions(Rig rig, int rows) {
    String prefix = rig.newPrefix();
    Drain drain = new Drain(rig, prefix, rows, rig::resumeReader);
    rig.pauseReader();
    IntStream.of(0, SMALL_TRANSACTION_ROWS)
        .parallel()
        .mapToObj(
            first ->
                SMALL_TRANSACTIONS.formatted(
                    rig.table(), prefix, first, rows, SMALL_TRANSACTION_ROWS))
        .forEach(writer -> rig.database().execute(writer));
    // An ordinary commit flushes those before it, which logical decoding would otherwise wait for.
    rig.database().execute("CREATE TEMPORARY TABLE flush ()");
    return drain;
  }

  /** The rate at which Redis deletes keys that a client already has in memory. */
  static double floorRowsPerSecond(int rows) {
    List<byte[]> keys =
        IntStream.range(0, rows).mapToObj(n -> ("product0:" + n).getBytes(UTF_8)).toList();
    try (Keyspace redis = Keyspace.standalone();
        Sink sink = new Sink(redis.url())) {
      sink.delete(keys);
      redis.fill("product0", rows);
      long start = System.nanoTime();
      sink.delete(keys);
      return perSecond(rows, start);
    }
  }

  static double perSecond(long rows, long startNanos) {
    return rows * 1e9 / (System.nanoTime() - startNanos);
  }

  double rowsPerSecond() throws SQLException {
    long start = System.nanoTime();
    long timedRows = rows;
    release.run();
    if (rig.reader().drainsFewerRows()) {
      // A short run must not be charged for the reader's poll interval.
      rig.await(() -> left() < rows);
      start = System.nanoTime();
      timedRows = left();
    }
    rig.await(() -> left() <= 0);
    return perSecond(timedRows, start);
  }

  private long left() {
    return rig.redis().size() - otherKeys;
  }
}
