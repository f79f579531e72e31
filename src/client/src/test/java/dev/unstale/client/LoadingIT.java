package dev.unstale.client;

import static dev.unstale.client.LoneRedis.URL;
import static dev.unstale.client.Waits.async;
import static dev.unstale.client.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** Loaders that fail, hang, nest and crowd. */
class LoadingIT {

  private static final Duration BRIEF = Duration.ofMillis(100);

  @RegisterExtension final Clients clients = new Clients();

  private final Jedis redis = LoneRedis.SERVER.client();
  private final Source source = Source.numbered();

  @Test
  void aFailureIsNotCachedAndFreesTheLease() {
    UnstaleCache<Long, String> cache = clients.cache(URL).maxConcurrentLoads(1).build(source);
    SQLException checked = new SQLException("no database");

    assertThatThrownBy(
            () ->
                cache.get(
                    1L,
                    id -> {
                      throw checked;
                    }))
        .isInstanceOf(LoadException.class)
        .hasCause(checked);
    assertThatIllegalStateException()
        .isThrownBy(
            () ->
                cache.get(
                    1L,
                    id -> {
                      throw new IllegalStateException();
                    }));
    assertThatThrownBy(
            () ->
                cache.get(
                    1L,
                    id -> {
                      throw new AssertionError();
                    }))
        .isInstanceOf(AssertionError.class);

    assertThat(redis.exists(clients.key(1))).isFalse();
    assertThat(cache.stats().loadFailures()).isEqualTo(2);
    assertThat(cache.get(1L)).contains("v1");
  }

  @Test
  void aBulkFailureFreesEveryLease() {
    UnstaleCache<Long, String> cache =
        clients
            .cache(URL)
            .build(
                source,
                ids -> {
                  throw new SQLException("no database");
                });

    assertThatThrownBy(() -> cache.getAll(List.of(1L, 2L))).isInstanceOf(LoadException.class);

    assertThat(redis.exists(clients.key(1), clients.key(2))).isZero();
  }

  @Test
  void aLoaderMayReadItsOwnCacheThroughAFullBulkhead() {
    AtomicReference<UnstaleCache<Long, String>> self = new AtomicReference<>();
    self.set(
        clients
            .cache(URL)
            .maxConcurrentLoads(1)
            .build(id -> id == 0 ? "root" : self.get().get(id / 2).orElseThrow() + "/" + id));

    assertThat(self.get().getAll(List.of(2L, 3L, 1L)).values())
        .containsExactly("root/1/2", "root/1/3", "root/1");
  }

  @Test
  void aLoaderNeverBuildsOnAHitWhoseEvictionIsOnTheWay() {
    Unstale unstale = clients.connect(Clients.builder(URL));
    AtomicReference<String> row = new AtomicReference<>("old");
    UnstaleCache<String, String> inner = clients.cache(unstale).build(key -> row.get());
    UnstaleCache<Long, String> outer =
        clients
            .cache(unstale)
            .build(
                id ->
                    String.join(
                        " ",
                        inner.get("row").orElseThrow(),
                        inner.getAll(List.of("row")).get("row"),
                        inner.peek("row").isPresent() ? "hit" : "miss"));
    inner.get("row");

    row.set("new");

    assertThat(outer.get(1L)).contains("new new miss");
    assertThat(outer.getAll(List.of(2L))).containsValue("new new miss");
    assertThat(inner.get("row")).as("outside a loader").contains("old");
  }

  @Test
  void aLoaderThatNeedsItsOwnKeyFailsAtOnce() {
    AtomicReference<UnstaleCache<Long, String>> self = new AtomicReference<>();
    self.set(clients.cache(URL).build(id -> self.get().get(id).orElse(null)));

    assertThatIllegalStateException()
        .isThrownBy(() -> self.get().get(1L))
        .withMessageContaining("needs the key that it is loading");
    assertThat(redis.exists(clients.key(1))).isFalse();
  }

  @Test
  void waitersGoOnWhenTheLeaseHolderHangs() {
    UnstaleCache<Long, String> holder = clients.cache(URL).maxWait(BRIEF).build(source);
    UnstaleCache<Long, String> other =
        clients.cache(URL).maxWait(Duration.ofSeconds(1)).l1MaxEntries(0).build(source);
    Source.Gate gate = source.holdNextLoad();
    CompletableFuture<Optional<String>> hung = async(() -> holder.get(1L));
    gate.awaitReached();

    assertThat(holder.get(1L)).contains("v1");
    assertThat(holder.get(1L)).contains("v1");
    assertThat(other.get(1L)).contains("v1");
    assertThat(other.get(1L)).contains("v1");

    assertThat(holder.stats().l1Hits()).isOne();
    assertThat(other.stats().waits()).as("no second wait for the same lease").isOne();
    gate.open();
    assertThat(hung.join()).contains("v1");
    assertThat(redis.get(clients.key(1))).as("a slow fill still counts").endsWith("v1");
  }

  @Test
  void aDeadHoldersLeaseExpires() {
    UnstaleCache<Long, String> dying = clients.cache(URL).leaseTime(BRIEF).build();
    assertThat(dying.lookup(1L)).isInstanceOf(Fill.class);

    assertThat(clients.cache(URL).build(source).get(1L)).contains("v1");
    assertThat(redis.get(clients.key(1))).endsWith("v1");
  }

  @Test
  void getAllSharesTheLoadsOfOtherThreadsAndProcesses() {
    UnstaleCache<Long, String> cache = clients.cache(URL).build(source);
    Fill<String> here = (Fill<String>) cache.lookup(1L);
    Fill<String> elsewhere = (Fill<String>) clients.cache(URL).<Long>build().lookup(2L);

    CompletableFuture<Map<Long, String>> all = async(() -> cache.getAll(List.of(1L, 2L, 3L)));
    eventually(() -> assertThat(String.valueOf(redis.get(clients.key(3)))).endsWith("v3"));
    elsewhere.complete("two");
    here.complete("one");

    assertThat(all.join().values()).containsExactly("one", "two", "v3");
    assertThat(source.loads()).isOne();
  }

  @Test
  void getAllWaitsOnceForAllKeysOfALoadThatHangs() {
    UnstaleCache<Long, String> cache = clients.cache(URL).maxWait(BRIEF).build(source);
    List<Long> ids = LongStream.range(0, 1_000).boxed().toList();
    Source.Gate gate = source.holdNextLoad();
    CompletableFuture<Map<Long, String>> hung = async(() -> cache.getAll(ids));
    gate.awaitReached();

    // A wait for each key would take 100 s.
    assertThat(async(() -> cache.getAll(ids)).join()).hasSize(1_000);

    assertThat(cache.stats().l1Size()).isEqualTo(1_000);
    gate.open();
    assertThat(hung.join()).hasSize(1_000);
  }

  @Test
  void getAllStoresWhatItLoadsOneByOneAsItGoes() {
    UnstaleCache<Long, String> cache =
        clients.cache(URL).build(id -> id < 99 ? "early" : redis.get(clients.key(0)));

    assertThat(cache.getAll(LongStream.range(0, 100).boxed().toList()).get(99L)).endsWith("early");
  }

  @Test
  void aKeyThatFailsGetAllFailsNoReaderOfAnotherKey() {
    Source picky = new Source(id -> "v" + 100 / id);
    UnstaleCache<Long, String> cache = clients.cache(URL).build(picky);
    Source.Gate gate = picky.holdNextLoad();
    CompletableFuture<Map<Long, String>> all = async(() -> cache.getAll(List.of(1L, 0L)));
    gate.awaitReached();
    CompletableFuture<Optional<String>> one = async(() -> cache.get(1L));
    eventually(() -> assertThat(cache.stats().waits()).isOne());

    gate.open();

    assertThatThrownBy(all::join).hasCauseInstanceOf(ArithmeticException.class);
    assertThat(one.join()).contains("v100");
  }

  @Test
  void theBulkheadWaitsAndThenThrows() {
    UnstaleCache<Long, String> cache =
        clients.cache(URL).maxConcurrentLoads(1).maxWait(BRIEF).build(source);
    Source.Gate gate = source.holdNextLoad();
    CompletableFuture<Optional<String>> inside = async(() -> cache.get(1L));
    gate.awaitReached();

    assertThatThrownBy(() -> cache.get(2L)).isInstanceOf(OverloadedException.class);
    assertThatThrownBy(() -> cache.getFresh(2L)).isInstanceOf(OverloadedException.class);
    assertThatThrownBy(() -> cache.getAll(List.of(2L))).isInstanceOf(OverloadedException.class);

    assertThat(source.loads()).isOne();
    assertThat(cache.stats().rejections()).isEqualTo(3);
    assertThat(redis.exists(clients.key(2))).isFalse();
    gate.open();
    inside.join();
    assertThat(cache.get(2L)).contains("v2");
  }

  @Test
  void anInterruptedWaiterLeavesAndKeepsItsFlag() {
    UnstaleCache<Long, String> cache = clients.cache(URL).build(source);
    try (Fill<String> fill = (Fill<String>) async(() -> cache.lookup(1L)).join()) {
      Thread.currentThread().interrupt();

      assertThatThrownBy(() -> cache.get(1L)).hasCauseInstanceOf(InterruptedException.class);
      assertThat(Thread.interrupted()).isTrue();
      fill.complete("filled");
    }
    assertThat(cache.get(1L)).contains("filled");
  }

  @Test
  void anAbandonedFillPassesToAWaiter() {
    UnstaleCache<Long, String> cache = clients.cache(URL).build();
    Fill<String> fill = (Fill<String>) cache.lookup(1L);
    CompletableFuture<Optional<String>> waiter = async(() -> cache.get(1L, source));
    eventually(() -> assertThat(cache.stats().waits()).isOne());

    fill.close();
    fill.complete("too late");

    assertThat(waiter.join()).contains("v1");
    assertThat(cache.lookup(1L)).isEqualTo(new Lookup.Hit<>(Optional.of("v1")));
    assertThat(redis.get(clients.key(1))).endsWith("v1");
  }

  @Test
  void peekNeitherLeasesNorWaitsNorFills() {
    UnstaleCache<Long, String> cache = clients.cache(URL).build();
    assertThat(cache.peek(1L)).isEmpty();
    assertThat(redis.exists(clients.key(1))).isFalse();

    Fill<String> fill = (Fill<String>) clients.cache(URL).<Long>build().lookup(1L);
    assertThat(cache.peek(1L)).isEmpty();
    fill.complete(null);

    assertThat(cache.peek(1L)).contains(new Lookup.Hit<>(Optional.empty()));
    assertThat(cache.stats().waits() + cache.stats().l1Size()).isZero();
  }

  @Test
  void refreshAfterServesTheOldValueDuringOneRefresh() {
    AtomicReference<String> row = new AtomicReference<>("old");
    Source rows = new Source(id -> row.get());
    List<UnstaleCache<Long, String>> caches =
        Stream.of(0, 10)
            .<UnstaleCache<Long, String>>map(
                entries ->
                    clients
                        .cache(
                            clients.connect(
                                Clients.builder(URL).maxStaleness(Duration.ofMinutes(10))))
                        .l1MaxEntries(entries)
                        .refreshAfter(Duration.ofMillis(500))
                        .build(rows))
            .toList();
    caches.get(0).get(1L);
    row.set("new");
    Source.Gate gate = rows.holdNextLoad();

    eventually(
        () -> {
          caches.forEach(cache -> assertThat(cache.get(1L)).contains("old"));
          assertThat(rows.loads()).isGreaterThan(1);
        });
    Waits.throughout(
        BRIEF, () -> caches.forEach(cache -> assertThat(cache.get(1L)).contains("old")));
    assertThat(rows.loads()).isEqualTo(2);
    gate.open();

    caches.forEach(cache -> eventually(() -> assertThat(cache.get(1L)).contains("new")));
  }

  @Test
  void aRefreshHoldsNoReaderUpThoughLevel1IsOff() {
    UnstaleCache<Long, String> cache =
        clients.cache(URL).l1MaxEntries(0).refreshAfter(BRIEF).build();
    cache.get(1L, id -> "old");
    AtomicReference<Lookup<String>> found = new AtomicReference<>();
    eventually(
        () -> assertThat(found.updateAndGet(last -> cache.lookup(1L))).isInstanceOf(Fill.class));

    assertThat(async(() -> cache.get(1L, source)).join()).contains("old");

    assertThat(cache.stats().waits()).isZero();
    ((Fill<String>) found.get()).complete("new");
    assertThat(cache.peek(1L)).contains(new Lookup.Hit<>(Optional.of("new")));
    assertThat(cache.stats().refusedFills()).isZero();
  }

  @Test
  void withNoLoaderOneReaderRefreshesAndAFailureKeepsTheValue() {
    UnstaleCache<Long, String> cache = clients.cache(URL).refreshAfter(BRIEF).build();
    cache.get(1L, id -> "old");

    eventually(
        () -> {
          assertThat(
                  cache.get(
                      1L,
                      id -> {
                        throw new SQLException();
                      }))
              .contains("old");
          assertThat(cache.stats().loadFailures()).isOne();
        });

    eventually(() -> assertThat(cache.get(1L, id -> "new")).contains("new"));
    assertThat(cache.stats().refreshes()).isOne();
  }

  @Test
  void staleIfErrorServesAnEvictedValueWithinItsLimitOnly() {
    AtomicLong ahead = new AtomicLong();
    Unstale unstale =
        clients.connect(Clients.builder(URL).nanoTime(() -> System.nanoTime() + ahead.get()));
    Loader<Long, String> failing =
        id -> {
          throw new SQLException("no database");
        };
    UnstaleCache<Long, String> strict = clients.cache(unstale).build(failing);
    UnstaleCache<Long, String> lenient =
        clients.cache(unstale).staleIfError(Duration.ofMinutes(5)).build(failing);
    strict.get(1L, source);
    lenient.get(1L);
    lenient.evictNow(1L);

    assertThat(lenient.get(1L)).contains("v1");
    assertThat(lenient.stats().staleServed()).isOne();
    assertThatThrownBy(() -> strict.get(1L)).isInstanceOf(LoadException.class);
    assertThatThrownBy(() -> lenient.getFresh(1L)).isInstanceOf(LoadException.class);

    ahead.set(Duration.ofMinutes(6).toNanos());
    assertThatThrownBy(() -> lenient.get(1L)).isInstanceOf(LoadException.class);
  }
}
