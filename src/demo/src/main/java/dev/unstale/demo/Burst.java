package dev.unstale.demo;

import static dev.unstale.demo.Story.check;
import static dev.unstale.demo.Story.heading;
import static dev.unstale.demo.Story.say;

import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;

/** Orders for cached products, each timed from its commit to Redis's own report of the delete. */
final class Burst {
  private static final int ORDERS = 5_000;
  private static final int FIRST_PRODUCT = Shop.PRODUCTS - ORDERS + 1;
  private static final long NANOS_BETWEEN_ORDERS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Shop shop;
  private final Map<String, Long> commitNanos = new ConcurrentHashMap<>();
  private final Map<String, Long> delayNanos = new ConcurrentHashMap<>();
  private final JedisPubSub deletes =
      new JedisPubSub() {
        @Override
        public void onMessage(String channel, String key) {
          Long committed = commitNanos.get(key);
          if (committed != null) {
            delayNanos.put(key, System.nanoTime() - committed);
          }
        }
      };

  Burst(Shop shop) {
    this.shop = shop;
  }

  void run() throws SQLException, InterruptedException {
    heading("5. A burst of orders, each of which evicts its product");
    products().forEach(product -> shop.cache(product, Shop.NEW_PRICE));
    Thread listener = listen();
    long start = System.nanoTime();
    placeOrders(start);
    say("%,d orders committed in %.1f s.", ORDERS, (System.nanoTime() - start) / 1e9);
    Story.await("every delete", Story.PATIENCE, () -> delayNanos.size() == ORDERS);
    deletes.unsubscribe();
    listener.join();
    report();
  }

  private Thread listen() {
    var listener =
        new Thread(
            () -> {
              try (Jedis jedis = shop.redis().connect()) {
                jedis.subscribe(deletes, "__keyevent@0__:del");
              }
            });
    listener.setDaemon(true);
    listener.start();
    Story.await("the subscription", Story.PATIENCE, deletes::isSubscribed);
    return listener;
  }

  private void placeOrders(long start) throws SQLException {
    try (Connection connection = shop.database().begin()) {
      for (int order = 0; order < ORDERS; order++) {
        LockSupport.parkNanos(start + order * NANOS_BETWEEN_ORDERS - System.nanoTime());
        int product = FIRST_PRODUCT + order;
        TestDatabase.execute(
            connection, "UPDATE products SET stock = stock - 1 WHERE id = ?", product);
        Shop.evict(connection, product);
        commitNanos.put(Shop.key(product), System.nanoTime());
        connection.commit();
      }
    }
  }

  private void report() {
    check(products().noneMatch(shop::isCached), "no ordered product is still cached");
    double[] millis = delayNanos.values().stream().mapToDouble(n -> n / 1e6).sorted().toArray();
    say("FRESH  All %,d keys were deleted.", millis.length);
    say(
        "From sending COMMIT to Redis's del event: median %.1f ms, p99 %.1f ms, slowest %.1f ms.",
        millis[ORDERS / 2], millis[ORDERS * 99 / 100], millis[ORDERS - 1]);
    say("That is a cold relay, and PostgreSQL with fsync off. scripts/bench measures with care.");
  }

  private static IntStream products() {
    return IntStream.rangeClosed(FIRST_PRODUCT, Shop.PRODUCTS);
  }
}
