package dev.unstale.client;

import static dev.unstale.client.LoneRedis.URL;
import static dev.unstale.client.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** What is cached where, for how long, and in how many round trips. */
class ReadingIT {

  @RegisterExtension final Clients clients = new Clients();

  private final Jedis redis = LoneRedis.SERVER.client();
  private final Source source = Source.numbered();

  @Test
  void loadsOnceThenHitsEachLevel() {
    UnstaleCache<Long, String> one = clients.cache(URL).build(source);
    UnstaleCache<Long, String> other = clients.cache(URL).build(source);

    assertThat(List.of(one.get(1L), one.get(1L), other.get(1L), other.get(1L)))
        .containsOnly(Optional.of("v1"));

    assertThat(source.loads()).isOne();
    assertThat(one.stats())
        .extracting(CacheStats::misses, CacheStats::loads, CacheStats::l1Hits, CacheStats::l2Hits)
        .containsExactly(1L, 1L, 1L, 0L);
    assertThat(one.stats().loadTime()).isPositive();
    assertThat(other.stats())
        .extracting(CacheStats::misses, CacheStats::l1Hits, CacheStats::l2Hits)
        .containsExactly(0L, 1L, 1L);
  }

  @Test
  void aHitTakesOneRoundTripAndAFillTwo() {
    UnstaleCache<Long, String> cache = clients.cache(URL).l1MaxEntries(0).build(source);
    cache.get(0L);
    List<Long> ten = LongStream.rangeClosed(1, 10).boxed().toList();

    assertThat(mgetsOf(() -> cache.get(1L))).isEqualTo(2);
    assertThat(mgetsOf(() -> cache.get(1L))).isOne();
    assertThat(mgetsOf(() -> cache.getAll(ten))).isEqualTo(2);
    assertThat(mgetsOf(() -> cache.getAll(ten))).isOne();
    assertThat(cache.stats().l1Size()).isZero();
  }

  @Test
  void getAllReadsLargeValuesAFewAtATime() {
    String large = "v".repeat(4_000_000);
    UnstaleCache<Long, String> cache = clients.cache(URL).l1MaxEntries(0).build(id -> large);
    List<Long> ids = LongStream.range(0, 8).boxed().toList();
    cache.getAll(ids);

    assertThat(mgetsOf(() -> assertThat(cache.getAll(ids).size()).isEqualTo(8))).isEqualTo(2);
    cache.evictAllNow(ids);
  }

  @Test
  void aKeyThatCouldChangeInsideLevel1IsRefused() {
    UnstaleCache<Object, String> cache = clients.cache(URL).build(key -> "value");

    for (Object key : List.of(new StringBuilder("1"), new AtomicLong(1))) {
      assertThatThrownBy(() -> cache.get(key)).hasMessageContaining("keyFormat");
    }
  }

  @Test
  void getAllLoadsOnlyItsMissesAndKeepsTheOrder() {
    List<Set<Long>> calls = new ArrayList<>();
    UnstaleCache<Long, String> cache =
        clients
            .cache(URL)
            .build(
                source,
                ids -> {
                  calls.add(ids);
                  return Map.of(3L, "three", 99L, "not asked for");
                });
    cache.get(1L);
    clients.cache(URL).build(source).get(2L);

    assertThat(cache.getAll(List.of(4L, 3L, 2L, 1L, 3L)))
        .containsExactly(Map.entry(3L, "three"), Map.entry(2L, "v2"), Map.entry(1L, "v1"));
    assertThat(cache.get(4L)).isEmpty();
    assertThat(calls).containsExactly(Set.of(3L, 4L));
    assertThat(cache.peek(99L)).isEmpty();
  }

  @Test
  void getAllPagesALongList() {
    List<Integer> sizes = new ArrayList<>();
    UnstaleCache<Long, String> cache =
        clients
            .cache(URL)
            .build(
                source,
                ids -> {
                  sizes.add(ids.size());
                  return ids.stream().collect(Collectors.toMap(id -> id, id -> "v" + id));
                });

    assertThat(cache.getAll(LongStream.range(0, 2_500).boxed().toList())).hasSize(2_500);
    assertThat(sizes).containsExactly(1_000, 1_000, 500);
  }

  @Test
  void getFreshAlwaysAsksTheLoader() {
    UnstaleCache<Long, String> cache = clients.cache(URL).build(source);
    cache.get(1L, id -> "cached");

    assertThat(cache.getFresh(1L)).contains("v1");
    assertThat(cache.get(1L)).contains("cached");
  }

  @Test
  void warmUpKeepsToItsRate() throws InterruptedException {
    UnstaleCache<Long, String> cache = clients.cache(URL).build(source);
    long start = System.nanoTime();

    cache.warmUp(LongStream.range(0, 40).boxed().toList(), 100);

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(290));
    assertThat(cache.stats().l1Size()).isEqualTo(40);
  }

  @Test
  void absenceIsCachedForItsOwnShortTime() {
    Source nothing = new Source(id -> null);
    UnstaleCache<Long, String> one =
        clients.cache(URL).absentTtl(Duration.ofMinutes(1)).build(nothing);
    UnstaleCache<Long, String> other = clients.cache(URL).build(nothing);

    assertThat(List.of(one.get(1L), one.get(1L), other.get(1L))).containsOnly(Optional.empty());
    assertThat(nothing.loads()).isOne();
    assertThat(one.stats().absentHits() + other.stats().absentHits()).isEqualTo(2);
    assertThat(redis.pttl(clients.key(1))).isBetween(1L, 60_000L);
  }

  @Test
  void absenceNeedNotBeCached() {
    Source nothing = new Source(id -> null);
    UnstaleCache<Long, String> cache = clients.cache(URL).absentTtl(Duration.ZERO).build(nothing);
    cache.get(1L);
    cache.get(1L);

    assertThat(nothing.loads()).isEqualTo(2);
    assertThat(redis.exists(clients.key(1))).isFalse();
  }

  @Test
  void anImpossibleKeyCostsNothing() {
    UnstaleCache<Long, String> cache =
        clients.cache(URL).keyCheck((Long id) -> id > 0).build(source);

    assertThat(mgetsOf(() -> assertThat(cache.get(-1L)).isEmpty())).isZero();
    assertThat(cache.getAll(List.of(-2L, 1L))).containsOnlyKeys(1L);
    assertThat(source.loads()).isOne();
    assertThat(cache.stats().impossibleKeys()).isEqualTo(2);
  }

  @Test
  void timesToLiveAreJitteredAndATagOutlivesItsEntries() {
    UnstaleCache<Long, String> cache = clients.cache(URL).build(source);
    cache.getAll(LongStream.range(0, 50).boxed().toList());

    List<Long> ttls = LongStream.range(0, 50).mapToObj(id -> redis.ttl(clients.key(id))).toList();

    assertThat(ttls).allMatch(ttl -> ttl > 3_200 && ttl <= 3_600);
    assertThat(Set.copyOf(ttls)).hasSizeGreaterThan(25);
    assertThat(redis.ttl("unstale:tag:cache:" + clients.name)).isGreaterThan(Collections.max(ttls));
  }

  @Test
  void level1ExpiresBeforeLevel2() {
    AtomicLong ahead = new AtomicLong();
    Unstale unstale =
        clients.connect(Clients.builder(URL).nanoTime(() -> System.nanoTime() + ahead.get()));
    UnstaleCache<Long, String> cache = clients.cache(unstale).build(source);
    cache.get(1L);

    ahead.set(Duration.ofSeconds(61).toNanos());

    assertThat(cache.get(1L)).contains("v1");
    assertThat(cache.stats().l2Hits()).isOne();
  }

  @Test
  void level1IsBoundedBySizeOrWeight() {
    UnstaleCache<Long, String> bySize = clients.cache(URL).l1MaxEntries(10).build(source);
    UnstaleCache<Long, String> byWeight =
        clients.cache(URL).l1MaxWeight(40, String::length).build(source);
    List<Long> ids = LongStream.range(100, 200).boxed().toList();
    bySize.getAll(ids);
    byWeight.getAll(ids);

    eventually(() -> assertThat(bySize.stats().l1Size()).isBetween(1L, 10L));
    eventually(() -> assertThat(byWeight.stats().l1Size()).isBetween(1L, 10L));
  }

  @Test
  void aValueThatNoLongerDecodesIsAMissAndIsReplaced() {
    clients.cache(URL).build(source).get(1L);
    Codec<Integer> numbers = Codec.json(Integer.class);
    UnstaleCache<Long, Integer> cache =
        clients
            .connect(Clients.builder(URL))
            .cache(clients.name, numbers)
            .l1MaxEntries(0)
            .build(id -> 7);

    assertThat(List.of(cache.get(1L), cache.get(1L))).containsOnly(Optional.of(7));
    assertThat(cache.stats())
        .extracting(CacheStats::codecErrors, CacheStats::loads, CacheStats::l2Hits)
        .containsExactly(1L, 1L, 1L);
  }

  @Test
  void aValueThatCannotBeEncodedIsServedAndLeavesNoLease() {
    Codec<String> broken = Codec.of(text -> null, bytes -> "");
    UnstaleCache<Long, String> cache =
        clients.connect(Clients.builder(URL)).cache(clients.name, broken).build(source);

    assertThat(cache.get(1L)).contains("v1");
    assertThat(cache.stats().codecErrors()).isOne();
    assertThat(redis.exists(clients.key(1))).isFalse();
  }

  @Test
  void whatAnotherLibraryLeftIsAMissAndIsReplaced() {
    redis.set(clients.key(1).getBytes(UTF_8), new byte[] {(byte) 0xAC, (byte) 0xED, 0, 5});
    redis.hset(clients.key(2), "field", "value");
    redis.set(clients.key(3), "unstale1 V 0123456789abcdef cut short");
    redis.set(clients.key(4), "");
    UnstaleCache<Long, String> cache = clients.cache(URL).l1MaxEntries(0).build(source);

    for (long id = 1; id <= 4; id++) {
      assertThat(List.of(cache.get(id), cache.get(id))).containsOnly(Optional.of("v" + id));
    }
    assertThat(cache.stats())
        .extracting(CacheStats::l2Hits, CacheStats::codecErrors, CacheStats::redisErrors)
        .containsExactly(4L, 0L, 0L);
  }

  @Test
  void anotherSchemaVersionLoadsIntoLevel1Only() {
    clients.cache(URL).schemaVersion(1).build((Long id) -> "old form").get(1L);
    UnstaleCache<Long, String> next = clients.cache(URL).schemaVersion(2).build(source);

    assertThat(List.of(next.get(1L), next.get(1L))).containsOnly(Optional.of("v1"));
    assertThat(source.loads()).isOne();
    assertThat(redis.get(clients.key(1))).endsWith("old form");
  }

  @Test
  void aLostTagTokenIsAMiss() {
    UnstaleCache<Long, String> cache =
        clients.cache(URL).l1MaxEntries(0).tags((Long id) -> List.of(clients.name)).build(source);
    cache.get(1L);
    redis.del("unstale:tag:" + clients.name);
    cache.get(2L);

    cache.get(1L);
    cache.get(1L);

    assertThat(source.loads()).isEqualTo(3);
  }

  @Test
  void keysAreSpelledAsConfigured() {
    record Seat(String row, int number) {}
    Unstale unstale = clients.connect(Clients.builder(URL).keyPrefix("app/"));
    UnstaleCache<Seat, String> seats =
        clients
            .cache(unstale)
            .keySeparator("::")
            .keyFormat((Seat seat) -> seat.row() + seat.number())
            .build(seat -> "free");

    seats.get(new Seat("é*", 7));

    assertThat(redis.get("app/" + clients.name + "::é*7")).endsWith("free");
  }

  @Test
  void keysOfOneSpellingAreEvictedTogether() {
    UnstaleCache<Object, String> cache = clients.cache(URL).build();
    cache.get(1, key -> "old");
    assertThat(cache.get(1L, key -> "never loaded")).contains("old");

    cache.evictNow("1");

    assertThat(List.of(cache.get(1L, key -> "new"), cache.get(1, key -> "new")))
        .containsOnly(Optional.of("new"));
  }

  @Test
  void aKeyThatNoRowCouldEvictIsRefused() {
    UnstaleCache<Object, String> cache = clients.cache(URL).build(key -> "value");

    for (Object key :
        List.of("a\0b", "\ud800", "x".repeat(65_537), "é".repeat(40_000), List.of(1))) {
      assertThatIllegalArgumentException().isThrownBy(() -> cache.get(key));
    }
    assertThat(cache.get("😀")).contains("value");
  }

  @Test
  void theSamplerConfirmsAWriteThatEvictedNothing() {
    AtomicReference<String> row = new AtomicReference<>("old");
    try (FakeRelay relay = new FakeRelay(LoneRedis.SERVER, clients.name).beating()) {
      Unstale unstale = clients.connect(relay.builder().maxStaleness(Duration.ofSeconds(1)));
      UnstaleCache<Long, String> cache = clients.cache(unstale).sample(1).build(id -> row.get());
      eventually(
          () ->
              assertThat(cache.get(1L).map(value -> cache.stats().samples()))
                  .get()
                  .isNotEqualTo(0L));
      assertThat(cache.stats().staleReads()).isZero();

      row.set("new");

      eventually(
          () ->
              assertThat(cache.get(1L).map(value -> cache.stats().staleReads()))
                  .get()
                  .isNotEqualTo(0L));
    }
  }

  /** Every round trip of a read ends in one MGET. */
  private long mgetsOf(Runnable action) {
    redis.configResetStat();
    action.run();
    Matcher calls =
        Pattern.compile("cmdstat_mget:calls=(\\d+)").matcher(redis.info("commandstats"));
    return calls.find() ? Long.parseLong(calls.group(1)) : 0;
  }
}
