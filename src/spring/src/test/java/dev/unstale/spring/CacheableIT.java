package dev.unstale.spring;

import static dev.unstale.spring.Application.onAnotherThread;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** The lease around {@code @Cacheable}, and the values and keys that it is given. */
class CacheableIT {
  private final Application app = Application.Kind.JDBC_CACHE_OUTSIDE.application();
  private final Application other = Application.Kind.JDBC_CACHE_INSIDE.application();
  private final Shop shop = app.shop;
  private final long id = Servers.newProduct();
  private final String key = "product::" + id;

  @Test
  void instancesShareJsonUnderSpringsKeyAndSqlEvictsIt() {
    app.name(id);
    assertThat(Servers.stored(key)).endsWith("\"value\":\"old\"}");
    assertThat(other.cached(id)).isEqualTo("old");

    Servers.renameElsewhere(id, "new");
    Servers.eventually(() -> app.name(id).equals("new") && other.name(id).equals("new"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aValueThatAnEvictionOvertookIsNotCached(boolean sync) throws Exception {
    Callable<String> overtaken =
        () -> {
          String name = app.read(id);
          Servers.renameElsewhere(id, "new");
          app.catchUp();
          return name;
        };
    assertThat(name(app, sync, overtaken)).isEqualTo("old");
    assertThat(List.of(app.cached(id), other.cached(id))).containsOnly("miss");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStampedeOnTwoInstancesLoadsOnce(boolean sync) throws Exception {
    AtomicInteger loads = new AtomicInteger();
    CountDownLatch started = new CountDownLatch(16);
    Callable<String> load =
        () -> {
          started.await();
          return "load " + loads.incrementAndGet();
        };
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<String>> results = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      Application instance = i % 2 == 0 ? app : other;
      results.add(
          threads.submit(
              () -> {
                started.countDown();
                return name(instance, sync, load);
              }));
    }
    threads.shutdown();
    for (Future<String> result : results) {
      assertThat(result.get()).isEqualTo("load 1");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLeaseSpansTheMethodAndIsReleasedIfItThrows(boolean sync) {
    IOException failure = new IOException();
    Callable<String> failing =
        () -> {
          assertThat(Servers.stored(key)).isNotNull();
          throw failure;
        };
    assertThatThrownBy(() -> name(app, sync, failing)).isSameAs(failure);
    assertReleased();
  }

  @Test
  void theLeaseIsReleasedIfUnlessVetoes() {
    shop.nameUnlessVetoed(id, () -> "vetoed");
    assertReleased();
  }

  @Test
  void theLeaseIsReleasedIfASecondCacheHasTheValue() {
    shop.nameInBoth(id, () -> "listed");
    shop.changeBare(id, () -> {});
    assertThat(shop.nameInBoth(id, () -> "loaded")).isEqualTo("listed");
    assertReleased();
  }

  @Test
  void nullAndOptionalAreCachedAndInterchangeable() throws Exception {
    assertThat(shop.name(id, () -> null)).isNull();
    assertThat(other.shop.optionalName(id, () -> Optional.of("loaded"))).isEmpty();
    assertThat(shop.nameInSync(id, () -> "loaded")).isNull();

    long present = Servers.newProduct();
    shop.optionalName(present, () -> Optional.of("first"));
    assertThat(other.shop.optionalName(present, Optional::empty)).contains("first");
    assertThat(other.cached(present)).isEqualTo("first");
  }

  @Test
  void aFutureHoldsTheLeaseUntilItCompletes() {
    CompletableFuture<Optional<String>> load = new CompletableFuture<>();
    CompletableFuture<Optional<String>> result = shop.futureName(id, () -> load);
    assertThat(Servers.stored(key)).isNotNull();
    onAnotherThread(() -> load.complete(Optional.of("late")));
    assertThat(result.join()).contains("late");
    assertThat(other.shop.futureName(id, CompletableFuture::new).getNow(null)).contains("late");
    assertThat(shop.futureNameInSync(id, CompletableFuture::new).getNow(null)).isEqualTo("late");
  }

  @Test
  void aFutureThatFailsOrIsOvertakenCachesNothing() {
    CompletableFuture<String> failing = new CompletableFuture<>();
    shop.futureNameInSync(id, () -> failing);
    failing.completeExceptionally(new IOException());
    assertThat(Servers.stored(key)).isNull();

    CompletableFuture<String> overtaken = new CompletableFuture<>();
    CompletableFuture<String> result = shop.futureNameInSync(id, () -> overtaken);
    Servers.renameElsewhere(id, "new");
    app.catchUp();
    overtaken.complete("old");
    assertThat(result.join()).isEqualTo("old");
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aFutureThatAWritingTransactionCompletesCachesNothing() {
    CompletableFuture<String> load = new CompletableFuture<>();
    shop.futureNameInSync(id, () -> load);
    app.rollingBack(
        () -> {
          app.write(id, "uncommitted");
          load.complete(app.read(id));
        });
    assertReleased();
  }

  @Test
  void genericsComeBackAsDeclared() {
    Map<Long, List<Shop.Tag>> tags = Map.of(7L, List.of(new Shop.Tag("new", Instant.now())));
    shop.tags(id, () -> tags);
    other.shop.tags(id, Map::of).clear();
    assertThat(other.shop.tags(id, Map::of)).isEqualTo(tags);
  }

  @Test
  void methodsOfDifferentTypesNeverGetEachOthersValues() throws Exception {
    shop.name(id, () -> "12");
    assertThat(shop.price(id, () -> 199)).isEqualTo(199);
    assertThat(other.shop.price(id, () -> 0)).isEqualTo(199);
    assertThat(shop.name(id, () -> null)).isNull();
    assertThat(shop.price(id, () -> 5)).isEqualTo(5);
  }

  @Test
  void aValueThatJsonWouldChangeIsReturnedButNotCached() {
    Shop.Tag tag = new Shop.Tag("new", Instant.EPOCH);
    shop.anything(id, () -> tag);
    assertThat(Servers.stored(key)).isNull();
    assertThat(shop.anything(id, () -> tag)).isSameAs(tag);
  }

  @Test
  void keysWithTheSameTextKeepTheirOwnValues() {
    assertThat(shop.pair("a, b", "c")).isEqualTo("a, b|c");
    assertThat(Servers.stored("pair::SimpleKey [a, b, c]")).contains("a, b|c");
    assertThat(shop.pair("a", "b, c")).isEqualTo("a|b, c");
    assertThat(shop.pair("a, b", "none")).isNull();
    assertThat(shop.pair("a", "b, none")).isEqualTo("a|b, none");
    assertThat(shop.pair(null, "none")).isNull();
    assertThat(shop.pair("null", "none")).isEqualTo("null|none");
    assertThat(
            app.bean(CacheManager.class)
                .getCache("pair")
                .get("SimpleKey [x, y]", () -> (String) null))
        .isNull();
    assertThat(shop.pair("x", "y")).isEqualTo("x|y");
  }

  @Test
  void whatSpringDataRedisLeftIsAMissAndIsReplaced() throws Exception {
    byte[] serialized = RedisSerializer.java().serialize("theirs");
    byte[] json = "{\"@class\":\"java.lang.StringBuilder\"}".getBytes(UTF_8);
    for (byte[] theirs : List.of(serialized, json)) {
      long left = Servers.newProduct();
      Servers.REDIS.client().set(("product::" + left).getBytes(UTF_8), theirs);
      assertThat(shop.anything(left, () -> "ours")).isEqualTo("ours");
      assertThat(other.shop.anything(left, () -> "loaded")).isEqualTo("ours");
    }
  }

  @Test
  void aValueThatNoLongerDecodesIsAMiss() {
    shop.price(id, () -> 199);
    Servers.REDIS.client().set(key, Servers.stored(key).replace(":199}", ":\"dear\"}"));
    assertThat(other.shop.price(id, () -> 200)).isEqualTo(200);
    assertThat(Servers.stored(key)).endsWith(":200}");
  }

  @Test
  void aTriggerEvictsByTheSameSpelling() {
    Servers.OWNER.execute("CREATE TABLE price (id bigint PRIMARY KEY)");
    Servers.OWNER.execute("SELECT unstale.track('price', 'product::{id}')");
    shop.price(id, () -> 199);
    Servers.OWNER.execute("INSERT INTO price VALUES (?)", id);
    app.catchUp();
    assertThat(shop.price(id, () -> 200)).isEqualTo(200);
  }

  @Test
  void allEntriesClearsEveryInstance() {
    app.name(id);
    other.name(id);
    shop.changeAll(() -> app.write(id, "new"));
    assertThat(app.name(id)).isEqualTo("new");
    Servers.eventually(() -> other.name(id).equals("new"));
    app.catchUp();
    other.catchUp();
  }

  @Test
  void withNoTransactionEvictingFirstEvictsAgainEvenAfterAFailure() {
    Runnable body =
        () -> {
          app.catchUp();
          onAnotherThread(() -> app.name(id));
          app.write(id, "new");
          throw new IllegalStateException("halfway");
        };
    assertThatThrownBy(() -> shop.changeBareEvictingFirst(id, body)).hasMessage("halfway");
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aSavepointThatIsRolledBackLosesNoEviction() {
    long kept = Servers.newProduct();
    TransactionTemplate nested = app.transaction();
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
    app.inTransaction(
        () -> {
          shop.change(kept, () -> app.write(kept, "new"));
          nested.executeWithoutResult(
              savepoint -> {
                shop.change(id, () -> app.write(id, "undone"));
                assertThat(app.name(id)).isEqualTo("undone");
                savepoint.setRollbackOnly();
              });
        });
    assertThat(app.name(id)).isEqualTo("old");
    assertThat(Servers.wasEvictedByItsWriter(kept)).isTrue();
  }

  @Test
  void aTransactionOnAnotherDataSourceFillsOnlyIfCleanAndIsFollowedByItsEvictions() {
    DataSource second = Servers.OWNER.dataSource();
    new TransactionTemplate(new DataSourceTransactionManager(second))
        .executeWithoutResult(
            status -> {
              new JdbcTemplate(second).update("UPDATE product SET name = 'new' WHERE id = ?", id);
              shop.nameUnlessVetoed(id, () -> "new");
              assertThat(Servers.stored(key)).isNull();
              shop.changeBare(id, () -> {});
              app.catchUp();
              assertThat(onAnotherThread(() -> app.name(id))).isEqualTo("old");
            });
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aTransactionOnAnotherDataSourceKeepsItsEvictionsThoughOursAroundItIsRolledBack() {
    DataSource second = Servers.OWNER.dataSource();
    Runnable change =
        () -> new JdbcTemplate(second).update("UPDATE product SET name = 'new' WHERE id = ?", id);
    app.rollingBack(
        () -> {
          app.read(id);
          new TransactionTemplate(new DataSourceTransactionManager(second))
              .executeWithoutResult(status -> shop.changeBare(id, change));
        });
    assertThat(Servers.outboxRows(id)).isOne();
  }

  @Test
  void aFutureThatFailsStillEvicts() {
    app.name(id);
    CompletableFuture<Void> done = new CompletableFuture<>();
    shop.changeLater(id, done);
    app.write(id, "new");
    done.completeExceptionally(new IOException());
    assertThat(app.name(id)).isEqualTo("new");
  }

  @Test
  void aKeyThatPostgresCannotHoldIsCachedAndEvicted() {
    Cache cache = app.bean(CacheManager.class).getCache("product");
    for (Object odd : List.of(LongStream.range(0, 20_000).boxed().toList(), "a\0b", "\ud800")) {
      cache.get(odd, () -> "first");
      assertThat(cache.get(odd, () -> "second")).isEqualTo("first");
      cache.evict(odd);
      assertThat(cache.get(odd)).isNull();
    }
  }

  @Test
  void pastItsLimitATransactionClearsTheCache() {
    shop.rate(id, () -> "cached");
    Cache rates = app.bean(CacheManager.class).getCache("rate");
    app.inTransaction(() -> LongStream.rangeClosed(0, 100_000).forEach(i -> rates.evict("k" + i)));
    assertThat(shop.rate(id, () -> "loaded")).isEqualTo("loaded");
    assertThat(
            Servers.OWNER.queryLong("SELECT count(*) FROM unstale.outbox WHERE cache_key ~ 'rate'"))
        .isOne();
    app.catchUp();
  }

  @Test
  void aRowThatCannotBeWrittenFailsItsTransactionAndOtherwiseLeavesADirectEviction() {
    Servers.OWNER.execute(
        "ALTER TABLE unstale.outbox ADD CONSTRAINT refuses CHECK (cache_key <> '%s') NOT VALID"
            .formatted(key));
    try {
      app.name(id);
      assertThatThrownBy(() -> shop.change(id, () -> app.write(id, "lost")))
          .isInstanceOf(DataAccessException.class);
      assertThat(app.read(id)).isEqualTo("old");
      assertThatThrownBy(() -> shop.changeBare(id, () -> app.write(id, "new")))
          .isInstanceOf(DataAccessException.class);
      assertThat(app.name(id)).isEqualTo("new");
    } finally {
      Servers.OWNER.execute("ALTER TABLE unstale.outbox DROP CONSTRAINT refuses");
    }
  }

  @Test
  void codeCanUseTheCacheItself() {
    Cache cache = app.bean(CacheManager.class).getCache("product");
    assertThat(cache.get(id)).isNull();
    assertThat(cache.get(id, () -> "loaded")).isEqualTo("loaded");
    assertThat(cache.get(id, String.class)).isEqualTo("loaded");
    assertThat(other.cached(id)).isEqualTo("loaded");
    cache.put(id, "unversioned");
    assertThat(cache.get(id)).isNull();
    assertThat(Servers.outboxRows(id)).isOne();
  }

  @Test
  void aReactiveMethodIsRefused() {
    assertThatThrownBy(() -> shop.published(id)).hasMessageContaining("Shop.published");
  }

  private String name(Application instance, boolean sync, Callable<String> body) throws Exception {
    return sync ? instance.shop.nameInSync(id, body) : instance.shop.name(id, body);
  }

  /** A lease that was left behind would hold the other thread up for longer than it may take. */
  private void assertReleased() {
    assertThat(Servers.stored(key)).isNull();
    assertThat(onAnotherThread(() -> app.name(id))).isEqualTo("old");
  }
}
