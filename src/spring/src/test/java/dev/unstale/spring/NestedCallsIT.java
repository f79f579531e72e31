package dev.unstale.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** Cached methods that call cached methods. */
class NestedCallsIT {
  private final Application app = Application.Kind.JDBC_CACHE_OUTSIDE.application();
  private final Shop shop = app.shop;
  private final long id = Servers.newProduct();

  @Test
  void aCachedMethodTakesNoHitWhoseEvictionIsStillUnderWay() {
    app.name(id);
    // As when the relay has evicted the listing, and not yet the product.
    app.write(id, "new");
    assertThat(shop.listing(id, () -> app.name(id))).isEqualTo("new");
    assertThat(shop.listing(id, () -> "miss")).isEqualTo("new");

    Cache products = app.bean(CacheManager.class).getCache("product");
    assertThat(shop.listing(-id, () -> products.get(id) + " " + products.get(id, () -> "loaded")))
        .isEqualTo("null loaded");
    assertThat(app.cached(id)).isEqualTo("old");
  }

  @Test
  void runsAnInnerMethodOnceForEachKeyUntilSomethingIsEvicted() {
    AtomicInteger loads = new AtomicInteger();
    Supplier<String> inner = () -> shop.nameUnlessVetoed(id, () -> "#" + loads.incrementAndGet());
    Supplier<String> outer =
        () -> {
          String before = inner.get() + inner.get();
          shop.changeBare(id, () -> {});
          return before + inner.get();
        };
    assertThat(shop.listing(id, outer)).isEqualTo("#1#1#2");
  }

  @Test
  void aCacheCanAllowNestedHits() {
    shop.rate(id, () -> "cached");
    assertThat(shop.listing(id, () -> shop.rate(id, () -> "fetched"))).isEqualTo("cached");
  }
}
