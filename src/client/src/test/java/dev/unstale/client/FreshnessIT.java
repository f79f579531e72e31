package dev.unstale.client;

import static dev.unstale.client.LoneRedis.URL;
import static dev.unstale.client.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Bounded staleness with no relay at all. */
class FreshnessIT {

  private static final Duration MAX_STALENESS = Duration.ofMillis(300);

  @RegisterExtension final Clients clients = new Clients();

  @Test
  void noReadIsOlderThanMaxStalenessThoughValuesPassBetweenProcesses() {
    // The row is the time, so it is replaced at every moment, and nothing ever evicts it.
    Source clock = new Source(id -> Long.toString(System.nanoTime()));
    List<UnstaleCache<Long, String>> caches =
        List.of(
            cache(MAX_STALENESS).build(),
            cache(MAX_STALENESS).l1MaxEntries(0).build(clock),
            cache(MAX_STALENESS).build(clock));

    Waits.throughout(
        MAX_STALENESS.multipliedBy(4),
        () -> {
          for (UnstaleCache<Long, String> cache : caches) {
            long before = System.nanoTime();
            long loadedAt = Long.parseLong(cache.get(1L, clock).orElseThrow());
            assertThat(Duration.ofNanos(before - loadedAt)).isLessThan(MAX_STALENESS);
          }
        });

    assertThat(clock.loads()).as("loads, at most two in each period").isLessThan(20);
  }

  @Test
  void aValueThatCannotBeRefreshedEndsAtMaxStaleness() {
    UnstaleCache<Long, String> failing =
        cache(MAX_STALENESS)
            .build(
                id -> {
                  throw new SQLException();
                });
    failing.get(1L, id -> "old");
    long loadedBefore = System.nanoTime();

    eventually(
        () -> assertThat(System.nanoTime() - loadedBefore).isGreaterThan(MAX_STALENESS.toNanos()));

    assertThatThrownBy(() -> failing.get(1L)).isInstanceOf(LoadException.class);
    assertThat(cache(MAX_STALENESS).<Long>build().peek(1L)).isEmpty();
  }

  @Test
  void entriesThatAreReadRefreshInTheBackgroundSpreadByKey() {
    AtomicLong ahead = new AtomicLong();
    Unstale unstale =
        clients.connect(
            Clients.builder(URL)
                .maxStaleness(Duration.ofSeconds(1_000))
                .nanoTime(() -> System.nanoTime() + ahead.get()));
    Set<Long> refreshed = ConcurrentHashMap.newKeySet();
    // Pushed, so that only the local clock, which this test moves, decides.
    UnstaleCache<Long, String> cache =
        clients
            .cache(unstale)
            .l1Ttl(Duration.ofHours(1))
            .pushed()
            .build(id -> "v" + refreshed.add(id));
    List<Long> ids = LongStream.range(0, 200).boxed().toList();
    ids.forEach(id -> cache.get(id, key -> "first"));

    ahead.set(Duration.ofSeconds(450).toNanos());
    assertThat(cache.getAll(ids).values()).containsOnly("first");
    ahead.set(Duration.ofSeconds(700).toNanos());
    cache.getAll(ids);
    eventually(() -> assertThat(refreshed).hasSizeBetween(70, 130));
    ahead.set(Duration.ofSeconds(910).toNanos());
    cache.getAll(ids);

    eventually(() -> assertThat(refreshed).hasSize(200));
    assertThat(cache.stats().misses()).as("no reader waited for a refresh").isEqualTo(200);
  }

  private CacheBuilder<Object, String> cache(Duration maxStaleness) {
    return clients.cache(clients.connect(Clients.builder(URL).maxStaleness(maxStaleness)));
  }
}
