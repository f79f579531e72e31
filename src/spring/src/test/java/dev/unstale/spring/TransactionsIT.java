package dev.unstale.spring;

import static dev.unstale.spring.Application.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Evictions and fills in transactions, on JdbcTemplate and JPA, with either advice outside. */
@ParameterizedClass
@EnumSource(Application.Kind.class)
class TransactionsIT {
  private final Application app;
  private final Shop shop;
  private final long id = Servers.newProduct();

  TransactionsIT(Application.Kind kind) {
    app = kind.application();
    shop = app.shop;
  }

  @Test
  void theOutboxRowCommitsWithTheChangeAndTheWriterReadsItWithoutTheRelay() {
    app.name(id);
    Servers.RELAY.pause();
    try {
      shop.change(id, () -> app.write(id, "new"));
      assertThat(onAnotherThread(() -> app.name(id))).isEqualTo("new");
    } finally {
      Servers.RELAY.resume();
    }
    assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
    assertThat(Servers.outboxRows(id)).isOne();
  }

  @Test
  void untilTheCommitOnlyTheWriterSeesItsChange() {
    app.name(id);
    app.inTransaction(
        () -> {
          shop.change(id, () -> app.write(id, "new"));
          assertThat(app.name(id)).isEqualTo("new");
          assertThat(onAnotherThread(() -> app.cached(id))).isEqualTo("old");
        });
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void afterARollbackNothingHasChanged() {
    app.name(id);
    String stored = Servers.stored("product::" + id);
    app.rollingBack(
        () -> {
          shop.changeEvictingFirst(id, () -> app.write(id, "uncommitted"));
          shop.change(id, () -> app.name(id));
        });
    assertThat(Servers.outboxRows(id)).isZero();
    assertThat(Servers.stored("product::" + id)).isEqualTo(stored);
    assertThat(app.name(id)).isEqualTo("old");
  }

  @Test
  void aTransactionThatWroteWithoutEvictingCachesNothing() {
    app.rollingBack(
        () -> {
          app.write(id, "uncommitted");
          assertThat(app.name(id)).isEqualTo("uncommitted");
        });
    assertThat(app.cached(id)).isEqualTo("miss");
  }

  @Test
  void aMethodThatWritesAndIsRolledBackCachesNothing() {
    shop.nameInTransaction(
        id,
        () -> {
          app.write(id, "uncommitted");
          TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
          return "uncommitted";
        });
    long other = Servers.newProduct();
    app.rollingBack(
        () ->
            shop.nameUnlessVetoed(
                other,
                () -> {
                  app.write(other, "uncommitted");
                  return "uncommitted";
                }));
    assertThat(List.of(app.cached(id), app.cached(other))).containsOnly("miss");
  }

  @Test
  void anOlderSnapshotIsNotCached() {
    long other = Servers.newProduct();
    app.inTransaction(
        () -> {
          // Set where Spring cannot see it, as a role's or a pool's default would be.
          JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
          jdbc.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
          jdbc.queryForList("SELECT name FROM product WHERE id = ?", other);
          Servers.renameElsewhere(id, "new");
          app.catchUp();
          assertThat(app.name(id)).isEqualTo("old");
        });
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aSnapshotTakenAfterTheLeaseIsCached() {
    shop.nameInSnapshot(id, () -> app.read(id));
    assertThat(app.cached(id)).isEqualTo("old");
  }

  @Test
  void aTransactionThatHasOnlyReadIsCached() {
    app.inTransaction(
        () -> {
          app.bean(JdbcTemplate.class).queryForList("SELECT name FROM product");
          app.name(id);
        });
    assertThat(app.cached(id)).isEqualTo("old");
  }

  @Test
  void aNewTransactionEvictsThoughTheOuterOneRollsBack() {
    long outer = Servers.newProduct();
    app.name(id);
    app.rollingBack(
        () -> {
          shop.change(outer, () -> app.write(outer, "uncommitted"));
          shop.changeApart(id, () -> app.write(id, "new"));
          assertThat(onAnotherThread(() -> app.name(id))).isEqualTo("new");
          assertThat(app.name(outer)).isEqualTo("uncommitted");
        });
    assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
    assertThat(Servers.outboxRows(outer)).isZero();
    assertThat(app.name(outer)).isEqualTo("old");
  }

  @Test
  void aChangeThatCommitsIsEvictedThoughTheMethodThrows() {
    app.name(id);
    assertThatThrownBy(() -> shop.changeAndComplain(id, () -> app.write(id, "new")))
        .isInstanceOf(IOException.class);
    assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
    assertThat(app.name(id)).isEqualTo("new");

    Runnable halfDone =
        () -> {
          app.write(id, "newer");
          throw new IllegalStateException("halfway");
        };
    assertThatThrownBy(() -> shop.changeBare(id, halfDone)).hasMessage("halfway");
    assertThat(app.name(id)).isEqualTo("newer");

    assertThatThrownBy(() -> shop.change(id, halfDone)).hasMessage("halfway");
    assertThat(Servers.outboxRows(id)).isEqualTo(2);
  }

  @Test
  void aFailureThatLeavesNoResultForTheKeyClearsTheCache() {
    app.name(id);
    assertThatThrownBy(() -> shop.saveAndComplain(() -> app.write(id, "new")))
        .isInstanceOf(IOException.class);
    assertThat(app.name(id)).isEqualTo("new");
    app.catchUp();
  }

  @Test
  void aChangeIsEvictedThoughItsCallerStoppedWaiting() {
    CompletableFuture<Void> done = new CompletableFuture<>();
    shop.changeLater(id, done).cancel(false);
    app.catchUp();
    app.name(id);
    app.write(id, "new");
    done.complete(null);
    assertThat(Servers.outboxRows(id)).isEqualTo(2);
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aPutThatUnlessVetoesStillEvicts() {
    app.name(id);
    shop.putUnlessNull(
        id,
        () -> {
          app.write(id, "new");
          return null;
        });
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aChangeThatCommittedApartIsEvictedThoughTheTransactionAroundItRollsBack() {
    app.name(id);
    TransactionTemplate apart = app.transaction();
    apart.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    app.rollingBack(
        () -> shop.change(id, () -> apart.executeWithoutResult(status -> app.write(id, "new"))));
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void evictionsJustBeforeTheCommitAreInItAndRepeatsAreMerged() {
    long late = Servers.newProduct();
    app.inTransaction(
        () -> {
          shop.change(id, () -> app.write(id, "new"));
          shop.change(id, () -> app.write(late, "new"));
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                  shop.changeBare(late, () -> {});
                }
              });
        });
    for (long each : List.of(id, late)) {
      assertThat(Servers.wasEvictedByItsWriter(each)).isTrue();
      assertThat(Servers.outboxRows(each)).isOne();
    }
  }

  @Test
  void evictingFirstHoldsThoughAReaderRefillsMeanwhile() {
    Runnable body =
        () -> {
          onAnotherThread(() -> app.name(id));
          app.write(id, "new");
        };
    shop.changeEvictingFirst(id, body);
    assertThat(app.name(id)).isEqualTo("new");
    assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
  }

  @Test
  void aPutEvictsBesideTheOtherOperations() {
    shop.nameInBoth(id, () -> "old");
    shop.save(
        () -> {
          app.write(id, "new");
          return new Product(id, "new");
        });
    assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
    assertThat(Servers.stored("product::" + id)).isNull();
    assertThat(shop.nameInBoth(id, () -> "loaded")).isEqualTo("loaded");
  }

  @Test
  void withNoTransactionOrAReadOnlyOneTheRowGetsItsOwn() {
    app.name(id);
    shop.changeBare(id, () -> app.write(id, "new"));
    assertThat(app.name(id)).isEqualTo("new");

    TransactionTemplate readOnly = app.transaction();
    readOnly.setReadOnly(true);
    readOnly.executeWithoutResult(status -> shop.changeBare(id, () -> app.read(id)));
    assertThat(Servers.outboxRows(id)).isEqualTo(2);
    assertThat(app.cached(id)).isEqualTo("miss");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEvictionFromACallbackAfterTheCommitIsNotLost(boolean inAfterCommit) {
    app.name(id);
    Runnable evict = () -> shop.changeBare(id, () -> {});
    app.inTransaction(
        () -> {
          app.write(id, "new");
          TransactionSynchronizationManager.registerSynchronization(
              new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                  if (inAfterCommit) {
                    evict.run();
                  }
                }

                @Override
                public void afterCompletion(int status) {
                  if (!inAfterCommit) {
                    evict.run();
                  }
                }
              });
        });
    assertThat(onAnotherThread(() -> app.name(id))).isEqualTo("new");
    assertThat(Servers.outboxRows(id)).isPositive();
  }

  @Test
  void aFutureThatCompletesBeforeTheCallersCommitEvictsAgainAfterIt() {
    app.inTransaction(
        () -> {
          app.write(id, "new");
          CompletableFuture<Void> done = new CompletableFuture<>();
          shop.changeLater(id, done);
          onAnotherThread(() -> done.complete(null));
          app.catchUp();
          assertThat(onAnotherThread(() -> app.name(id))).isEqualTo("old");
        });
    assertThat(app.name(id)).isEqualTo("new");
  }
}
