package dev.unstale.demo;

import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import redis.clients.jedis.params.SetParams;

/** An ordinary application: a table of products, read through Redis by plain cache-aside. */
record Shop(TestDatabase database, RedisServer redis) {
  static final int PRODUCTS = 10_000;
  static final int OLD_PRICE = 199;
  static final int NEW_PRICE = 149;

  private static final SetParams FOR_AN_HOUR = SetParams.setParams().ex(3_600);

  static Shop open(TestDatabase database, RedisServer redis) {
    database.execute("CREATE TABLE products (id int PRIMARY KEY, price int, stock int)");
    database.execute(
        "INSERT INTO products SELECT generate_series(1, ?), ?, 100", PRODUCTS, OLD_PRICE);
    return new Shop(database, redis);
  }

  static String key(int product) {
    return "product:" + product;
  }

  static void cutPrice(Connection connection, int product) {
    TestDatabase.execute(
        connection, "UPDATE products SET price = ? WHERE id = ?", NEW_PRICE, product);
  }

  /** All that an application adds to its transaction to use Unstale. */
  static void evict(Connection connection, int product) {
    TestDatabase.execute(connection, "SELECT unstale.evict(?)", key(product));
  }

  /** What a customer is shown. */
  int price(int product) {
    String cached = redis.client().get(key(product));
    if (cached != null) {
      return Integer.parseInt(cached);
    }
    int price = truePrice(product);
    cache(product, price);
    return price;
  }

  int truePrice(int product) {
    return (int) database.queryLong("SELECT price FROM products WHERE id = ?", product);
  }

  void cache(int product, int price) {
    redis.client().set(key(product), String.valueOf(price), FOR_AN_HOUR);
  }

  boolean isCached(int product) {
    return redis.client().exists(key(product));
  }

  void awaitEviction(int product) {
    Story.await("the relay to delete " + key(product), Story.PATIENCE, () -> !isCached(product));
  }

  void showStale(int product) {
    int shown = price(product);
    int actual = truePrice(product);
    Story.check(shown != actual, "plain cache-aside shows the old price");
    Story.say(
        "STALE  The database says $%d. Customers see $%d, for another %d minutes.",
        actual, shown, Math.round(redis.client().ttl(key(product)) / 60.0));
  }

  void showFresh(int product, int shown) {
    int actual = truePrice(product);
    Story.check(shown == actual && actual == NEW_PRICE, "customers see the new price");
    Story.say("FRESH  The database says $%d. Customers see $%d.", actual, shown);
  }
}
