package dev.unstale.bench.sql;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Transactions that update one row. The ways take short turns on one connection, because how the
 * system schedules a client and its backend matters more than what is being compared.
 */
final class OneRow {
  private static final int PRODUCTS = 10_000;
  private static final int ROUNDS = 40;
  private static final int TRANSACTIONS_PER_TURN = 100;
  private static final String PREPARED = "prepared";
  private static final String UNPREPARED = "unprepared";

  private static final String UPDATE = "UPDATE products SET price = price + 1 WHERE id = ?";
  private static final Way NOTHING = new Way("`SELECT 1`", List.of(UPDATE, "SELECT 1"));
  private static final Way INSERT =
      new Way(
          "INSERT",
          List.of(UPDATE, "INSERT INTO unstale.outbox (cache_key) VALUES ('product:' || ?)"));
  private static final Way FUNCTION =
      new Way("`unstale.evict`", List.of(UPDATE, "SELECT unstale.evict('product:' || ?)"));
  private static final Way COMBINED =
      new Way("INSERT in the UPDATE's `WITH`", List.of(ManyRows.withInsert(UPDATE)));
  private static final Way TRACKED = new Way("`track`", List.of(Shop.onTrackedTable(UPDATE)));
  private static final List<Way> WAYS = List.of(NOTHING, INSERT, FUNCTION, COMBINED, TRACKED);

  private record Way(String name, List<String> statements) {}

  private OneRow() {}

  static void measure(Plan plan) throws Exception {
    List<String> modes = List.of(PREPARED, UNPREPARED);
    int rounds = plan.scaled(ROUNDS);
    Results<String> results;
    try (Shop shop = new Shop()) {
      // Warms up the driver.
      rates(shop, PREPARED, rounds / 2);
      results = plan.interleave(modes, mode -> rates(shop, mode, rounds));
    }
    Report.heading("Transactions a second: an UPDATE of one row, and its eviction");
    Table.of("Statements", modes, results, WAYS.stream().map(Way::name).toArray(String[]::new))
        .print();
    Targets targets = new Targets();
    for (String mode : modes) {
      double insert = results.of(mode, INSERT.name()).median();
      targets
          .atLeast(
              "INSERT's rate over `SELECT 1`'s, " + mode,
              insert / results.of(mode, NOTHING.name()).median(),
              0.85)
          .atMost(
              "`track`'s time over INSERT's, " + mode,
              insert / results.of(mode, TRACKED.name()).median(),
              1.3);
    }
    targets.print();
  }

  private static Map<String, Double> rates(Shop shop, String mode, int rounds) throws SQLException {
    String url =
        shop.reset(PRODUCTS).jdbcUrl() + (mode.equals(PREPARED) ? "" : "&preferQueryMode=simple");
    int each = rounds * TRANSACTIONS_PER_TURN;
    Map<String, Double> figures = new HashMap<>();
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.setAutoCommit(false);
      for (int done = 0; done < each; done += TRANSACTIONS_PER_TURN) {
        for (Way way : WAYS) {
          long start = System.nanoTime();
          for (int i = 0; i < TRANSACTIONS_PER_TURN; i++) {
            transact(connection, way, (done + i) % PRODUCTS + 1);
          }
          figures.merge(way.name(), (System.nanoTime() - start) / 1e9, Double::sum);
        }
      }
    }
    shop.requireOutboxRows((WAYS.size() - 1L) * each);
    figures.replaceAll((way, seconds) -> each / seconds);
    return figures;
  }

  private static void transact(Connection connection, Way way, int id) throws SQLException {
    for (String sql : way.statements()) {
      try (PreparedStatement statement = connection.prepareStatement(sql)) {
        if (sql.contains("?")) {
          statement.setInt(1, id);
        }
        statement.execute();
      }
    }
    connection.commit();
  }
}
