package dev.unstale.client;

import static dev.unstale.client.Waits.async;
import static dev.unstale.client.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What must hold on every topology, with the real relay between PostgreSQL and Redis. */
abstract class TopologyContract {

  /** The ways in which a writer can evict key 1. */
  enum Eviction {
    KEY("evict", "%s:1"),
    TAG("evict", "unstale:tag:%s-1"),
    CLEAR("evict", "unstale:tag:cache:%s"),
    PREFIX("evict_prefix", "%s:");

    private final String op;
    private final String cacheKey;

    Eviction(String op, String cacheKey) {
      this.op = op;
      this.cacheKey = cacheKey;
    }

    String sql(String cache) {
      return Stack.evictOnce(op, cacheKey.formatted(cache));
    }
  }

  @RegisterExtension final Clients clients = new Clients();

  final String name = clients.name;
  final Source source = stack().source(name);
  final Unstale unstale = connect();

  abstract Stack stack();

  @ParameterizedTest
  @EnumSource
  void sqlEvictsFromEveryProcess(Eviction eviction) {
    Unstale second = connect();
    UnstaleCache<Long, String> one = tagged(unstale).build(source);
    UnstaleCache<Long, String> other = tagged(second).build(source);
    stack().commit(name, 1, "old");
    assertThat(List.of(one.get(1L), other.get(1L))).containsOnly(Optional.of("old"));
    assertThat(source.loads()).isOne();

    stack().commit(name, 1, "new", eviction.sql(name));
    stack().awaitApplied(unstale);
    stack().awaitApplied(second);

    assertThat(List.of(one.get(1L), other.get(1L))).containsOnly(Optional.of("new"));
  }

  @ParameterizedTest
  @EnumSource
  void aFillThatAnEvictionOvertookIsRefused(Eviction eviction) {
    stack().commit(name, 1, "old");

    assertThat(race(tagged(unstale).build(source), eviction)).contains("old");
  }

  @Test
  void soIsAnAbsence() {
    assertThat(race(tagged(unstale).build(source), Eviction.KEY)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"KEY", "TAG"})
  void soIsABackgroundRefresh(Eviction eviction) {
    UnstaleCache<Long, String> cache =
        tagged(unstale).refreshAfter(Duration.ofMillis(50)).build(source);
    stack().commit(name, 1, "old");
    cache.get(1L);
    Source.Gate gate = source.holdNextLoad();
    eventually(() -> assertThat(cache.get(1L).map(value -> source.loads())).contains(2));

    overtake(gate, eviction);

    eventually(() -> assertThat(cache.stats().refusedFills()).isOne());
    assertNothingStale(cache);
  }

  @Test
  void aTagEvictsOnlyItsOwnKeys() {
    UnstaleCache<Long, String> cache = tagged(unstale).build(source);
    List<Long> ids = LongStream.range(0, 20).boxed().toList();
    cache.getAll(ids);

    stack().database.execute(Eviction.TAG.sql(name));
    stack().awaitApplied(unstale);
    cache.getAll(ids);
    tagged(connect()).build(source).getAll(ids);

    assertThat(source.loads()).isEqualTo(21);
  }

  @Test
  void aStampedeAcrossProcessesLoadsOnce() {
    stack().commit(name, 1, "one");
    List<UnstaleCache<Long, String>> caches =
        List.of(tagged(unstale).build(source), tagged(connect()).build(source));
    Source.Gate gate = source.holdNextLoad();

    List<CompletableFuture<Optional<String>>> reads =
        IntStream.range(0, 32).mapToObj(i -> async(() -> caches.get(i % 2).get(1L))).toList();
    eventually(
        () ->
            assertThat(caches.get(0).stats().waits() + caches.get(1).stats().waits())
                .isEqualTo(31));
    gate.open();

    assertThat(reads).allSatisfy(read -> assertThat(read.join()).contains("one"));
    assertThat(source.loads()).isOne();
  }

  @Test
  void theRelayVouchesForAValueOlderThanMaxStaleness() {
    Duration maxStaleness = Duration.ofSeconds(1);
    Unstale strict = connect(Clients.builder(stack().redisUrl).maxStaleness(maxStaleness));
    UnstaleCache<Long, String> inProcess = tagged(strict).build(source);
    UnstaleCache<Long, String> inRedis = tagged(strict).l1MaxEntries(0).build(source);
    inProcess.get(1L);
    long loadedBefore = System.nanoTime();

    eventually(
        () -> assertThat(System.nanoTime() - loadedBefore).isGreaterThan(maxStaleness.toNanos()));

    eventually(() -> assertThat(inRedis.peek(1L)).isPresent());
    eventually(
        () ->
            assertThat(inProcess.peek(1L).map(hit -> inProcess.stats().l1Hits() > 0))
                .contains(true));
  }

  @Test
  void pushedValuesAreReadAndNeverFilled() throws SQLException {
    Unstale second = connect();
    UnstaleCache<Long, String> writer = clients.cache(unstale).pushed().build(source);
    UnstaleCache<Long, String> reader = clients.cache(second).pushed().build(id -> "loaded");
    assertThat(reader.get(1L)).contains("loaded");
    assertThat(writer.peek(1L)).isEmpty();

    try (Connection connection = stack().pool.getConnection()) {
      writer.put(connection, 1L, "seven", 7);
      stack().awaitApplied(second);
      writer.put(connection, 1L, "six", 6);
      stack().awaitApplied(second);
      assertThat(reader.get(1L)).contains("seven");

      writer.clear(connection);
      stack().awaitApplied(second);
      assertThat(reader.get(1L)).contains("loaded");
    }
  }

  @Test
  void aLaggingReplicaFillsNothing() throws SQLException {
    AtomicReference<String> replica = new AtomicReference<>("7");
    UnstaleCache<Long, String> cache =
        tagged(unstale).versioned(Long::parseLong).build(id -> replica.get());
    try (Connection connection = stack().pool.getConnection()) {
      cache.evict(connection, 1L, 8);
    }
    stack().awaitApplied(unstale);

    assertThat(cache.get(1L)).contains("7");
    replica.set(null);
    assertThat(cache.get(1L)).isEmpty();
    replica.set("8");
    assertThat(List.of(cache.get(1L), cache.get(1L))).containsOnly(Optional.of("8"));

    assertThat(cache.stats())
        .extracting(CacheStats::refusedFills, CacheStats::l1Hits)
        .containsExactly(2L, 1L);
  }

  /** Readers in two processes never go back behind a write that the relay has vouched for. */
  @Test
  void busyReadersEndWithTheLastWrite() {
    Unstale second = connect();
    List<UnstaleCache<Long, String>> caches =
        List.of(tagged(unstale).build(source), tagged(second).build(source));
    stack().commit(name, 1, "0");
    AtomicBoolean done = new AtomicBoolean();
    List<CompletableFuture<Boolean>> readers =
        IntStream.range(0, 4)
            .mapToObj(i -> async(() -> readUntil(done, caches.get(i % 2), i < 2)))
            .toList();
    try {
      for (int write = 1; write <= 60; write++) {
        stack().commit(name, 1, "" + write, Eviction.values()[write % 3].sql(name));
        if (write % 10 == 0) {
          stack().awaitApplied(unstale);
          stack().awaitApplied(second);
          assertThat(List.of(caches.get(0).get(1L), caches.get(1).get(1L)))
              .containsOnly(Optional.of("" + write));
        }
      }
    } finally {
      done.set(true);
    }
    readers.forEach(CompletableFuture::join);
  }

  Unstale connect() {
    return connect(Clients.builder(stack().redisUrl));
  }

  CacheBuilder<Long, String> tagged(Unstale client) {
    return clients.cache(client).tags((Long id) -> List.of(name + "-" + id, name + "-all"));
  }

  private Unstale connect(Unstale.Builder builder) {
    Unstale client = clients.connect(builder);
    eventually(() -> assertThat(client.status().streamLag()).isPresent());
    return client;
  }

  static boolean readUntil(AtomicBoolean done, UnstaleCache<Long, String> cache, boolean bulk) {
    while (!done.get()) {
      assertThat(bulk ? cache.getAll(List.of(1L, 2L)).values() : cache.get(1L).stream().toList())
          .hasSize(1);
      LockSupport.parkNanos(200_000);
    }
    return true;
  }

  private Optional<String> race(UnstaleCache<Long, String> cache, Eviction eviction) {
    Source.Gate gate = source.holdNextLoad();
    CompletableFuture<Optional<String>> slow = async(() -> cache.get(1L));
    overtake(gate, eviction);
    Optional<String> loaded = slow.join();
    assertThat(cache.stats().refusedFills()).isOne();
    assertNothingStale(cache);
    return loaded;
  }

  /** The eviction goes all the way while the loader is held, so it never waits for one. */
  private void overtake(Source.Gate gate, Eviction eviction) {
    gate.awaitReached();
    stack().commit(name, 1, "new", eviction.sql(name));
    stack().awaitCaughtUp(unstale);
    gate.open();
  }

  private void assertNothingStale(UnstaleCache<Long, String> cache) {
    assertThat(tagged(connect()).<Long>build().peek(1L).flatMap(Lookup.Hit::value))
        .as("L2")
        .isNotEqualTo(Optional.of("old"));
    assertThat(cache.get(1L)).as("L1").contains("new");
  }
}
