package dev.unstale.demo;

import static dev.unstale.demo.Story.check;
import static dev.unstale.demo.Story.heading;
import static dev.unstale.demo.Story.say;

import dev.unstale.client.Codec;
import dev.unstale.client.Unstale;
import dev.unstale.client.UnstaleCache;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** A slow reader stores a price that a writer replaced, and evicted, while it was loading. */
final class FillRace {
  /** Well under the client's maxStaleness, so that a mere expiry cannot pass for a win. */
  private static final Duration STREAM_PATIENCE = Duration.ofSeconds(3);

  private FillRace() {}

  static void withPlainCacheAside(Shop shop) throws SQLException {
    int product = 3;
    heading("3. Plain cache-aside needs no crash to go stale: a slow reader is enough");
    int loaded = shop.truePrice(product);
    say("A reader misses the cache and loads $%d.", loaded);
    try (Connection connection = shop.database().connect()) {
      Shop.cutPrice(connection, product);
    }
    shop.redis().client().del(Shop.key(product));
    say("A writer commits $%d and deletes the key.", Shop.NEW_PRICE);
    shop.cache(product, loaded);
    say("The reader stores what it loaded.");
    shop.showStale(product);
  }

  static void withTheClient(Shop shop) {
    int product = 4;
    heading("4. The same race with Unstale's Java client");
    try (Unstale unstale = Unstale.connect(shop.redis().url())) {
      UnstaleCache<Integer, String> prices =
          unstale
              .cache("product", Codec.utf8())
              .ttl(Duration.ofHours(1))
              .build(id -> String.valueOf(loadWhileAWriterCommits(shop, id)));
      check(price(prices, product) == Shop.OLD_PRICE, "the slow reader loaded the old price");
      check(!shop.isCached(product), "Redis refused the slow reader's value");
      say("The reader tries to store what it loaded. Its lease is gone, so nothing is stored.");
      Story.await("the new price", STREAM_PATIENCE, () -> price(prices, product) == Shop.NEW_PRICE);
      shop.showFresh(product, price(prices, product));
    }
  }

  private static int price(UnstaleCache<Integer, String> prices, int product) {
    return Integer.parseInt(prices.get(product).orElseThrow());
  }

  private static int loadWhileAWriterCommits(Shop shop, int product) throws SQLException {
    int loaded = shop.truePrice(product);
    if (loaded == Shop.OLD_PRICE) {
      check(shop.isCached(product), "the reader holds a lease");
      say("A reader misses the cache, leaves a lease in the key, and loads $%d.", loaded);
      try (Connection connection = shop.database().begin()) {
        Shop.cutPrice(connection, product);
        Shop.evict(connection, product);
        connection.commit();
      }
      shop.awaitEviction(product);
      say("A writer commits $%d, and the relay deletes the key.", Shop.NEW_PRICE);
    }
    return loaded;
  }
}
