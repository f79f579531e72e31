package dev.unstale.bench.sql;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Single statements that change many rows. */
final class ManyRows {
  private static final int ROWS = 100_000;
  private static final String BY_HAND = "hand-written INSERT";
  private static final String TRACKED = "`track`";
  private static final List<String> STATEMENTS =
      List.of(
          "INSERT INTO products SELECT n, 'Product ' || n, 100 FROM generate_series(1, %d) n",
          "UPDATE products SET price = price + 1", "DELETE FROM products");

  private ManyRows() {}

  static void measure(Plan plan) throws Exception {
    int rows = plan.scaled(ROWS);
    List<String> ways = List.of(BY_HAND, TRACKED);
    Results<String> results;
    try (Shop shop = new Shop()) {
      results = plan.interleave(ways, way -> time(shop, way.equals(TRACKED), rows));
    }
    String[] figures = STATEMENTS.stream().map(ManyRows::figure).toArray(String[]::new);
    Report.heading("A statement that changes " + Report.number(rows) + " rows");
    Table.of("Evictions by", ways, results, figures).print();
    Targets targets = new Targets();
    for (String figure : figures) {
      targets.atMost(
          "`track` over hand-written " + figure, results.ratio(TRACKED, BY_HAND, figure), 1.3);
    }
    targets.print();
  }

  /** The cheapest way to evict by hand: in the same statement, and merging no keys. */
  static String withInsert(String statement) {
    return """
        WITH changed AS (%s RETURNING id)
        INSERT INTO unstale.outbox (cache_key) SELECT 'product:' || id FROM changed"""
        .formatted(statement);
  }

  private static Map<String, Double> time(Shop shop, boolean tracked, int rows)
      throws SQLException {
    Map<String, Double> millis = new HashMap<>();
    try (Connection connection = shop.reset(0).connect()) {
      for (String statement : STATEMENTS) {
        String sql = statement.formatted(rows);
        long start = System.nanoTime();
        TestDatabase.execute(connection, tracked ? Shop.onTrackedTable(sql) : withInsert(sql));
        millis.put(figure(statement), (System.nanoTime() - start) / 1e6);
      }
    }
    shop.requireOutboxRows((long) STATEMENTS.size() * rows);
    return millis;
  }

  private static String figure(String statement) {
    return statement.substring(0, statement.indexOf(' ')) + ", ms";
  }
}
