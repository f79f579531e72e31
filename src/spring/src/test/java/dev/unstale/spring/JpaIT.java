package dev.unstale.spring;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What only JPA has: a persistence context, entities and repositories. */
@ParameterizedClass
@EnumSource(names = {"JPA_CACHE_OUTSIDE", "JPA_CACHE_INSIDE"})
class JpaIT {
  private final Application app;
  private final Products products;
  private final long id = Servers.newProduct();

  JpaIT(Application.Kind kind) {
    app = kind.application();
    products = app.bean(Products.class);
  }

  @Test
  void anEntityLoadedBeforeTheLeaseIsNotCached() {
    app.inTransaction(this::readAnOvertakenEntity);
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void norIsOneThatAnOpenViewHolds() {
    EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
    try (EntityManager view = factory.createEntityManager()) {
      TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
      try {
        long first = Servers.newProduct();
        app.name(first);
        assertThat(app.cached(first)).isEqualTo("old");
        readAnOvertakenEntity();
      } finally {
        TransactionSynchronizationManager.unbindResource(factory);
      }
    }
    assertThat(app.name(id)).isEqualTo("new");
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

  private void readAnOvertakenEntity() {
    app.read(id);
    Servers.renameElsewhere(id, "new");
    app.catchUp();
    assertThat(app.name(id)).isEqualTo("old");
  }
}
