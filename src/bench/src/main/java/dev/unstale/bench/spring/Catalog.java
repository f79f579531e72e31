package dev.unstale.bench.spring;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** The annotated service. It counts its loads, so that a run can prove what it measured. */
class Catalog {
  /** Immutable, so callers share the one in L1. */
  record Product(long id, String name, String description, BigDecimal price, boolean inStock)
      implements Serializable {}

  /** Mutable, as an entity is, so each caller gets a copy. */
  static final class Item implements Serializable {
    private static final long serialVersionUID = 1;

    long id;
    String name = "";
    BigDecimal price = BigDecimal.ZERO;
    Instant added = Instant.EPOCH;
    List<String> tags = List.of();
  }

  private static final int LIST_SIZE = 10_000;
  private static final String MEGABYTE =
      "Brass, with a \"linen\" shade. Takes one bulb.\n".repeat(23_302);
  private static final List<Product> PRODUCTS =
      LongStream.range(0, LIST_SIZE).mapToObj(Catalog::newProduct).toList();
  private static final List<Item> ITEMS =
      LongStream.range(0, LIST_SIZE).mapToObj(Catalog::newItem).toList();

  private final AtomicLong loads = new AtomicLong();

  @Cacheable("product")
  public Product product(long id) {
    return loaded(newProduct(id));
  }

  @Cacheable("item")
  public Item item(long id, String language) {
    return loaded(newItem(id));
  }

  @Cacheable("text")
  public String text(long id) {
    return loaded(MEGABYTE);
  }

  @Cacheable("products")
  public List<Product> products(long id) {
    return loaded(PRODUCTS);
  }

  @Cacheable("items")
  public List<Item> items(long id) {
    return loaded(ITEMS);
  }

  @CacheEvict("changed")
  public void evict(long id) {}

  @CachePut(cacheNames = "changed", key = "#result.id")
  public Product put(long id) {
    return newProduct(id);
  }

  public long loads() {
    return loads.get();
  }

  private <T> T loaded(T value) {
    loads.incrementAndGet();
    return value;
  }

  private static Product newProduct(long id) {
    return new Product(
        id, "Desk lamp " + id, "Brass, model " + id, BigDecimal.valueOf(19_900 + id, 2), true);
  }

  private static Item newItem(long id) {
    Item item = new Item();
    item.id = id;
    item.name = "Desk lamp " + id;
    item.price = BigDecimal.valueOf(19_900 + id, 2);
    item.added = Instant.ofEpochSecond(1_700_000_000 + id);
    item.tags = new ArrayList<>(List.of("lighting", "shelf " + id));
    return item;
  }
}
