package dev.unstale.bench.client;

import com.google.gson.Gson;
import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Samples;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import dev.unstale.client.Codec;
import dev.unstale.client.Unstale;
import dev.unstale.client.UnstaleCache;
import dev.unstale.testkit.JavaProcess;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Times evictions at 1,000 a second, from the sending of COMMIT in one process until a read in
 * another misses. That includes the reader's poll, and its look into Redis after L1.
 */
public final class Propagation {
  private static final int ROWS = 5_000;
  private static final int WARM_UP_ROWS = 5_000;
  private static final long POLL_NANOS = 100_000;
  private static final long NANOS_PER_ROW = 1_000_000;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final String TIMES = "committed ";
  private static final String P50 = "p50, ms";
  private static final String P99 = "p99, ms";

  private Propagation() {}

  static void measure(Plan plan) throws Exception {
    List<Library> alone = List.of(Library.UNSTALE);
    try (Servers servers = Servers.start();
        Unstale unstale = Unstale.connect(servers.redis().url())) {
      Results<Library> results =
          plan.interleave(
              alone,
              library -> run(servers, unstale, plan.scaled(WARM_UP_ROWS), plan.scaled(ROWS)));
      Report.heading("Commit to eviction in another process's L1");
      Table.of("Library", alone, results, P50, P99).print();
      new Targets().atMost(P99, results.of(Library.UNSTALE, P99).median(), 5).print();
    }
  }

  /** The writer. Takes a JDBC URL and a number of rows, and prints when it committed each. */
  public static void main(String[] args) throws SQLException {
    long[] committed = new long[Integer.parseInt(args[1])];
    try (Connection connection = DriverManager.getConnection(args[0]);
        PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO unstale.outbox (cache_key, again) VALUES (?, false)")) {
      connection.setAutoCommit(false);
      long start = System.nanoTime();
      for (int row = 0; row < committed.length; row++) {
        long due =
            start + row * NANOS_PER_ROW + ThreadLocalRandom.current().nextLong(NANOS_PER_ROW);
        LockSupport.parkNanos(due - System.nanoTime());
        insert.setString(1, "product:" + row);
        insert.executeUpdate();
        committed[row] = micros();
        connection.commit();
      }
    }
    Report.paragraph(TIMES + new Gson().toJson(committed));
  }

  private static Map<String, Double> run(
      Servers servers, Unstale unstale, int warmUp, int measured) {
    int rows = warmUp + measured;
    UnstaleCache<Long, String> cache =
        unstale.cache("product", Codec.utf8()).l1MaxEntries(2L * rows).build(id -> "value");
    cache.getAll(LongStream.range(0, rows).boxed().toList());
    long[] missed = new long[rows];
    try (JavaProcess writer =
        JavaProcess.start(List.of(), Propagation.class, servers.database().jdbcUrl(), "" + rows)) {
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      for (int row = 0; row < rows; row++) {
        while (cache.peek((long) row).isPresent()) {
          if (System.nanoTime() > deadline) {
            throw new IllegalStateException("Row " + row + " never arrived:\n" + writer.log());
          }
          LockSupport.parkNanos(POLL_NANOS);
        }
        missed[row] = micros();
      }
      writer.awaitExit();
      String log = writer.log();
      long[] committed =
          new Gson().fromJson(log.substring(log.indexOf(TIMES) + TIMES.length()), long[].class);
      Samples millis =
          Samples.of(
              IntStream.range(warmUp, rows)
                  .mapToDouble(row -> (missed[row] - committed[row]) / 1e3)
                  .toArray());
      if (millis.percentile(0) < 0) {
        throw new IllegalStateException("A key left L1 before its commit, so nothing was measured");
      }
      return Map.of(P50, millis.median(), P99, millis.percentile(99));
    }
  }

  /** Both processes run on one machine, and so read one clock. */
  private static long micros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }
}
