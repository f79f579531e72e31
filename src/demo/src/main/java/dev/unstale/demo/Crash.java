package dev.unstale.demo;

import static dev.unstale.demo.Story.heading;
import static dev.unstale.demo.Story.say;

import dev.unstale.testkit.JavaProcess;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;

/** The shop's process dies between its commit and its delete. */
final class Crash {
  private static final String COMMITTED = "committed";

  private Crash() {}

  static void withPlainCacheAside(Shop shop) {
    int product = 1;
    heading("1. Plain cache-aside: commit, then delete the key");
    cutPriceAndDie(shop, product, false);
    shop.showStale(product);
  }

  static void withUnstale(Shop shop) {
    int product = 2;
    heading("2. The same crash with Unstale: one more line in the transaction");
    cutPriceAndDie(shop, product, true);
    shop.awaitEviction(product);
    say("The eviction committed with the price, so the relay deletes the key.");
    shop.showFresh(product, shop.price(product));
  }

  private static void cutPriceAndDie(Shop shop, int product, boolean unstale) {
    say("A customer sees $%d, which is now cached as %s.", shop.price(product), Shop.key(product));
    say("    BEGIN;");
    say("    UPDATE products SET price = %d WHERE id = %d;", Shop.NEW_PRICE, product);
    if (unstale) {
      say("    SELECT unstale.evict('%s');", Shop.key(product));
    }
    say("    COMMIT;");
    String[] arguments = {shop.database().jdbcUrl(), "" + product, "" + unstale};
    // Closing the process is the kill.
    try (var process = JavaProcess.start(List.of(), DoomedProcess.class, arguments)) {
      process.awaitLog(COMMITTED);
      say("The shop's process (pid %d) gets kill -9 before it can reach Redis.", process.pid());
    }
  }

  /** Commits a price change, and stands still where its delete would come. */
  static final class DoomedProcess {
    private DoomedProcess() {}

    public static void main(String[] args) throws Exception {
      int product = Integer.parseInt(args[1]);
      try (Connection connection = DriverManager.getConnection(args[0])) {
        connection.setAutoCommit(false);
        Shop.cutPrice(connection, product);
        if (Boolean.parseBoolean(args[2])) {
          Shop.evict(connection, product);
        }
        connection.commit();
        System.out.println(COMMITTED);
        Thread.sleep(Story.PATIENCE.toMillis());
      }
    }
  }
}
