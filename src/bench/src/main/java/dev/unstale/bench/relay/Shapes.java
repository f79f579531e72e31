package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Backlogs of other rows than short plain evictions, timed until the marker has passed them. */
final class Shapes {
  private static final String RATE = "Rows/s";
  private static final String INSERT =
      """
      INSERT INTO unstale.outbox (op, cache_key, version, value)
      SELECT op, '%s:' || key, version::bigint, value
      FROM generate_series(?, ?) n, LATERAL (SELECT %s) AS shape (op, key, version, value)
      """;
  private static final String RANDOM_TEXT =
      "(SELECT string_agg(md5(n || '.' || i), '') FROM generate_series(1, %d / 32) i)";

  private static final List<Shape> SHAPES =
      List.of(
          Shape.ofEvictions("Short keys", 500_000, "n"),
          Shape.ofEvictions("Keys with quotes and Chinese", 500_000, "'{\"商品\":' || n || '}'"),
          Shape.ofEvictions("Ten hot keys", 500_000, "n % 10"),
          Shape.ofEvictions("Keys of 1 KB", 20_000, RANDOM_TEXT.formatted(1024)),
          Shape.ofEvictions("Keys of 60 KB", 500, RANDOM_TEXT.formatted(60_000)),
          new Shape("Evictions at a version", 100_000, "'evict', n, 5, NULL"),
          new Shape(
              "Evictions, with one put in 100",
              300_000,
              "CASE n % 100 WHEN 0 THEN 'put' ELSE 'evict' END, n,"
                  + " CASE n % 100 WHEN 0 THEN 1 END, CASE n % 100 WHEN 0 THEN 'value' END"),
          new Shape("Puts of 200 bytes", 50_000, "'put', n, 1, " + RANDOM_TEXT.formatted(200)),
          new Shape("Puts to ten hot keys", 100_000, "'put', n % 10, n, md5(n::text)"),
          new Shape("Puts of 10 KB", 4_000, "'put', n, 1, " + RANDOM_TEXT.formatted(10_240)));

  /** The columns are SQL for the op, key, version and value of row {@code n}. */
  private record Shape(String name, int rows, String columns) {
    static Shape ofEvictions(String name, int rows, String key) {
      return new Shape(name, rows, "'evict', " + key + ", NULL, NULL");
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private Shapes() {}

  static void run(Plan plan, RelayOptions options) throws Exception {
    try (Rig rig = Rig.ofUnstale(options)) {
      // Compiles the relay's code before anything is timed.
      for (Shape shape : SHAPES) {
        rowsPerSecond(plan, rig, shape);
      }
      Results<Shape> results =
          plan.interleave(SHAPES, shape -> Map.of(RATE, rowsPerSecond(plan, rig, shape)));
      Report.heading("Drain of other rows");
      Table.of("Rows", SHAPES, results, RATE).print();
    }
  }

  private static double rowsPerSecond(Plan plan, Rig rig, Shape shape) throws SQLException {
    int rows = plan.scaled(shape.rows);
    Backlog backlog =
        new Backlog(rig.database(), INSERT.formatted(rig.newPrefix(), shape.columns), rows);
    long laterTxid = rig.database().queryLong("SELECT pg_current_xact_id()::text::bigint");
    rig.settle();
    long start = System.nanoTime();
    backlog.commit();
    rig.await(() -> oldestUnappliedTxid(rig) >= laterTxid);
    return Drain.perSecond(rows, start);
  }

  /** The marker holds a log id, and then a snapshot, which starts with its xmin. */
  private static long oldestUnappliedTxid(Rig rig) {
    String checkpoint = rig.redis().server().client().hget("unstale:default:marker", "checkpoint");
    return Long.parseLong(checkpoint.split("[ :]", -1)[1]);
  }
}
