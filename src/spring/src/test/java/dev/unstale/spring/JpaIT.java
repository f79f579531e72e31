package dev.unstale.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.Sort;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What only JPA has: a persistence context, entities and repositories. */
@ParameterizedClass
@EnumSource(names = {"JPA_CACHE_OUTSIDE", "JPA_CACHE_INSIDE"})
class JpaIT {
  private final Application app;
  private final Products products;
  private final EntityManager entities;
  private final long id = Servers.newProduct();

  JpaIT(Application.Kind kind) {
    app = kind.application();
    products = app.bean(Products.class);
    entities = app.bean(EntityManager.class);
  }

  @Test
  void anEntityLoadedBeforeTheLeaseIsNotCached() {
    app.inTransaction(this::readAnOvertakenEntity);
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void norIsOneThatAnOpenViewHolds() {
    inOpenView(this::readAnOvertakenEntity);
    assertThat(app.name(id)).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void entitiesThatEqualTheirRowsStandInNobodysWay(boolean inTransaction) {
    Basket.Id basket = newBasket();
    long other = Servers.newProduct();
    Runnable request =
        () -> {
          assertThat(entities.find(Basket.class, basket).notes).hasSize(2);
          app.name(id);
          app.name(other);
          app.write(other, "still managed");
        };
    inOpenView(inTransaction ? () -> app.inTransaction(request) : request);
    assertThat(List.of(app.cached(id), app.cached(other))).containsOnly("old");
    assertThat(app.read(other)).isEqualTo("still managed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE basket_notes SET notes = 'rush' WHERE notes = 'gift' AND basket_number = ?",
        "INSERT INTO basket_notes VALUES (1, ?, 'rush')",
        "UPDATE basket SET product_id = NULL WHERE number = ?",
        "DELETE FROM basket WHERE number = ?"
      })
  void anyChangeToAHeldEntityDoes(String change) {
    Basket.Id basket = newBasket();
    inOpenView(
        () -> {
          assertThat(entities.find(Basket.class, basket).notes).hasSize(2);
          Servers.OWNER.execute(change, id);
          app.name(id);
        });
    assertThat(app.cached(id)).isEqualTo("miss");
  }

  @Test
  void soDoChangesThatAreNotFlushed() {
    app.rollingBack(
        () -> {
          entities.remove(entities.find(Product.class, id));
          app.shop.listing(id, () -> products.findById(id).isPresent() ? "old" : "removed");
        });
    long added = -id;
    app.rollingBack(
        () ->
            app.shop.listing(
                added,
                () -> {
                  entities.persist(new Product(added, "uncommitted"));
                  return app.read(added);
                }));
    assertThat(app.shop.listing(id, () -> "miss")).isEqualTo("miss");
    assertThat(app.shop.listing(added, () -> "miss")).isEqualTo("miss");
  }

  @Test
  void anEntityWithNoTableDoesNotSpoilTheTransaction() {
    app.inTransaction(
        () -> {
          entities.createNativeQuery("SELECT 1 AS id", Total.class).getSingleResult();
          assertThat(app.name(id)).isEqualTo("old");
        });
    assertThat(app.cached(id)).isEqualTo("miss");
  }

  @Test
  void aCallbackThatUsesTheCacheStartsNoSecondComparison() {
    AtomicInteger copies = new AtomicInteger();
    inOpenView(
        () -> {
          app.read(id);
          Product.onLoad =
              () -> {
                if (copies.incrementAndGet() < 5) {
                  app.shop.listing(id, () -> "label");
                }
              };
          try {
            app.name(id);
          } finally {
            Product.onLoad = () -> {};
          }
        });
    assertThat(copies).hasValue(1);
  }

  @Test
  void oneContextSpendsOnlySoMuchOnComparing() {
    List<Long> ids = LongStream.range(0, 60).map(i -> Servers.newProduct()).boxed().toList();
    inOpenView(() -> ids.forEach(app::name));
    assertThat(app.cached(ids.get(20))).isEqualTo("old");
    assertThat(app.cached(ids.get(59))).isEqualTo("miss");
  }

  @Test
  void anEntityIsCachedWithItsAssociationsOnceTheyAreLoaded() {
    Basket.Id key = newBasket();
    app.inTransaction(() -> app.shop.basket(key, () -> entities.find(Basket.class, key)));
    assertThat(Servers.stored("basket::Id[shop=1, number=" + id + "]")).isNull();
    app.inTransaction(
        () ->
            app.shop.basket(
                key,
                () -> {
                  Basket basket = entities.find(Basket.class, key);
                  assertThat(basket.notes).hasSize(2);
                  return basket;
                }));
    app.shop.basket(key, Basket::new).notes.clear();
    Basket cached = app.shop.basket(new Basket.Id(1, id), Basket::new);
    assertThat(cached.notes).containsOnly("gift", "fragile");
    assertThat(cached.product.getName()).isEqualTo("old");
    assertThat(Servers.stored("basket::Id[shop=1, number=" + id + "]")).contains("fragile");
  }

  @Test
  void pagesAndSlicesComeBackAsTheyWere() {
    String name = "paged " + id;
    for (int i = 0; i < 3; i++) {
      Servers.OWNER.execute("UPDATE product SET name = ? WHERE id = ?", name, Servers.newProduct());
    }
    Sort sort = Sort.by(Sort.Order.asc("name").ignoreCase(), Sort.Order.desc("id"));
    List<Pageable> requests =
        List.of(PageRequest.of(0, 2, sort), PageRequest.of(1, 2), Pageable.unpaged(sort));
    Supplier<List<Slice<Product>>> read =
        () ->
            requests.stream()
                .flatMap(
                    at -> Stream.of(products.findByName(name, at), products.readByName(name, at)))
                .toList();
    List<Slice<Product>> loaded = read.get();
    Servers.OWNER.execute("DELETE FROM product WHERE name = ?", name);
    assertThat(read.get()).usingRecursiveComparison().withStrictTypeChecking().isEqualTo(loaded);
    assertThat(products.findByName(name, requests.get(0)).getTotalElements()).isEqualTo(3);
  }

  @Test
  void changingAReturnedEntityDoesNotChangeTheCache() {
    app.rollingBack(() -> products.findProductById(id).orElseThrow().setName("uncommitted"));
    products.findProductById(id).orElseThrow().setName("scribbled");
    Servers.OWNER.execute("UPDATE product SET name = 'unannounced' WHERE id = ?", id);
    assertThat(products.findProductById(id).orElseThrow().getName()).isEqualTo("old");
  }

  @Test
  void aProxyIsReturnedButNotCached() {
    app.inTransaction(
        () ->
            assertThat(app.shop.entity(id, () -> products.getReferenceById(id)).getName())
                .isEqualTo("old"));
    assertThat(Servers.stored("product::" + id)).isNull();
  }

  @Test
  void aRepositoryEvictsInItsOwnTransaction() {
    products.findProductById(id);
    products.save(new Product(id, "new"));
    assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
    assertThat(Servers.outboxRows(id)).isOne();
    assertThat(products.findProductById(id).orElseThrow().getName()).isEqualTo("new");
  }

  @Test
  void anOpenViewEvictsOnTheConnectionThatItHolds() throws SQLException {
    HikariDataSource pool = app.bean(HikariDataSource.class);
    List<Connection> others = new ArrayList<>();
    try {
      while (others.size() < pool.getMaximumPoolSize() - 1) {
        others.add(pool.getConnection());
      }
      inOpenView(() -> app.shop.changeBare(id, () -> app.write(id, "new")));
    } finally {
      for (Connection other : others) {
        other.close();
      }
    }
    assertThat(Servers.outboxRows(id)).isOne();
  }

  @Test
  void entitiesAreNotReadAgainForAResultThatCannotBeCached() {
    AtomicInteger copies = new AtomicInteger();
    app.inTransaction(
        () -> {
          app.write(id, "new");
          entities.flush();
          Product.onLoad = copies::incrementAndGet;
          try {
            app.name(id);
          } finally {
            Product.onLoad = () -> {};
          }
        });
    assertThat(copies).hasValue(0);
  }

  private Basket.Id newBasket() {
    Servers.OWNER.execute("INSERT INTO basket VALUES (1, ?, ?)", id, id);
    Servers.OWNER.execute(
        "INSERT INTO basket_notes VALUES (1, ?, 'gift'), (1, ?, 'fragile')", id, id);
    return new Basket.Id(1, id);
  }

  /** As {@code spring.jpa.open-in-view} runs a request. */
  private void inOpenView(Runnable request) {
    EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
    try (EntityManager view = factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
      try {
        request.run();
      } finally {
        TransactionSynchronizationManager.unbindResource(factory);
      }
    }
  }

  private void readAnOvertakenEntity() {
    app.read(id);
    Servers.renameElsewhere(id, "new");
    app.catchUp();
    assertThat(app.name(id)).isEqualTo("old");
  }
}
