package dev.unstale.bench.spring;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.cache.annotation.Cacheable;

/** The annotated service. It counts its loads, so that a run can prove that it measured hits. */
class Catalog {
  /** Immutable, so callers share the one in L1. */
  record Product(long id, String name, String description, BigDecimal price, boolean inStock)
      implements Serializable {}

  /** Has a list, so each caller gets a copy. */
  record Listing(Product product, List<String> tags) implements Serializable {}

  private final AtomicLong loads = new AtomicLong();

  @Cacheable("product")
  public Product product(long id) {
    loads.incrementAndGet();
    return new Product(
        id, "Desk lamp " + id, "Brass, with a linen shade", new BigDecimal("199.00"), true);
  }

  @Cacheable("listing")
  public Listing listing(long id) {
    return new Listing(product(id), List.of("lighting", "office", "sale"));
  }

  public long loads() {
    return loads.get();
  }
}
