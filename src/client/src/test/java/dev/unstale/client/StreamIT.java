package dev.unstale.client;

import static dev.unstale.client.Waits.async;
import static dev.unstale.client.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.StoredEntry;
import dev.unstale.testkit.FaultProxy;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;

/** What L1 does when announcements are missed, late or out of step with Redis. */
class StreamIT {

  private static final Duration MAX_STALENESS = Duration.ofSeconds(20);

  @RegisterExtension final Clients clients = new Clients();

  private final Jedis redis = LoneRedis.SERVER.client();
  private final FakeRelay relay = new FakeRelay(LoneRedis.SERVER, clients.name);
  private final FaultProxy proxy = FaultProxy.to(LoneRedis.SERVER.port());
  private final AtomicLong ahead = new AtomicLong();
  private final AtomicReference<String> row = new AtomicReference<>("old");
  private final Source source = new Source(id -> row.get());
  private final Unstale unstale =
      clients.connect(
          relay
              .builder()
              .redisUrl(proxy.redisUrl())
              .maxStaleness(MAX_STALENESS)
              .nanoTime(() -> System.nanoTime() + ahead.get()));
  private final UnstaleCache<Long, String> cache = clients.cache(unstale).build(source);

  @BeforeEach
  void joinTheStream() {
    relay.tell(unstale);
  }

  @AfterEach
  void stop() {
    relay.close();
    proxy.close();
  }

  @Test
  void anUnbrokenStreamDropsOnlyWhatItNames() {
    cache.getAll(List.of(1L, 2L));

    relay.tell(unstale, List.of(clients.key(1), "other:2"), List.of());

    assertThat(cache.stats().l1Size()).isOne();
  }

  @Test
  void aLostConnectionDropsLevel1() {
    cacheThenChangeUnannounced();

    proxy.refuse();

    eventually(() -> assertThat(cache.stats().l1Size()).isZero());
    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void whatWasLoadedWhileDisconnectedIsDroppedOnReturn() {
    proxy.refuse();
    eventually(() -> assertThat(unstale.status().streamConnected()).isFalse());
    cacheThenChangeUnannounced();

    proxy.heal();

    eventually(() -> assertThat(unstale.status().streamConnected()).isTrue());
    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void fallingBehindTheTrimDropsLevel1() {
    cacheThenChangeUnannounced();

    relay.skipAnEntry();
    relay.tell(unstale);

    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void aNewEpochDropsLevel1() {
    cacheThenChangeUnannounced();

    relay.startAnotherEpoch();
    relay.tell(unstale);

    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void aMalformedEntryDropsLevel1() {
    cacheThenChangeUnannounced();

    redis.xadd(relay.stream, StreamEntryID.NEW_ENTRY, Map.of("keys", "["));
    relay.tell(unstale);

    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void idsThatWentBackAreNoticedInTheSilence() {
    cacheThenChangeUnannounced();

    redis.del(relay.stream);
    relay.announce(new StreamEntryID(1, 1), 0, List.of(), List.of());

    eventually(() -> assertThat(cache.stats().l1Size()).isZero());
  }

  @Test
  void anAnnouncementVoidsALoadAndLaterReadersDoNotJoinIt() {
    Source.Gate gate = source.holdNextLoad();
    CompletableFuture<Optional<String>> slow = async(() -> cache.get(1L));
    gate.awaitReached();
    row.set("new");

    relay.tell(unstale, List.of(clients.key(1)), List.of());

    assertThat(cache.get(1L)).contains("new");
    gate.open();
    assertThat(slow.join()).contains("old");
    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void anAnnouncementVoidsALoadThatHoldsNoLease() {
    UnstaleCache<Long, String> pushed = clients.cache(unstale).pushed().build(source);
    Source.Gate gate = source.holdNextLoad();
    CompletableFuture<Optional<String>> slow = async(() -> pushed.get(1L));
    gate.awaitReached();
    row.set("new");
    relay.tell(unstale, List.of(clients.key(1)), List.of());

    gate.open();

    assertThat(slow.join()).contains("old");
    assertThat(pushed.get(1L)).contains("new");
  }

  @Test
  void keysUnderASweepBypassBothLevelsUntilItEnds() {
    cache.getAll(List.of(10L, 20L));
    row.set("new");

    relay.tell(unstale, List.of(), List.of(clients.key(1)));

    assertThat(List.of(cache.get(10L), cache.get(10L))).containsOnly(Optional.of("new"));
    assertThat(cache.get(20L)).contains("old");
    assertThat(source.loads()).isEqualTo(4);
    redis.del(clients.key(10));
    relay.tell(unstale);
    cache.get(10L);
    cache.get(10L);
    assertThat(source.loads()).isEqualTo(5);
  }

  @Test
  void aSilentStreamStopsVouching() {
    cacheThenChangeUnannounced();
    relay.tell(unstale);

    ahead.set(MAX_STALENESS.plusMillis(1).toNanos());

    assertThat(cache.get(1L)).contains("new");
  }

  @Test
  void theStreamDoesNotVouchForWhatADeposedPrimaryHeld() {
    cache.get(1L);
    StoredEntry entry = StoredEntry.parse(redis.get(clients.key(1).getBytes(UTF_8)));
    long longAgo = relay.now() - MAX_STALENESS.toMillis() + 1_500;
    redis.set(
        clients.key(2).getBytes(UTF_8),
        StoredEntry.loaded(entry.token(), longAgo, 0, entry.tagTokens(), entry.payload())
            .toBytes());
    // A loader that fails leaves the freshness rule alone to end the value's life.
    UnstaleCache<Long, String> reader =
        clients
            .cache(unstale)
            .build(
                id -> {
                  throw new SQLException();
                });
    assertThat(reader.get(2L)).contains("old");

    eventually(
        () -> {
          relay.tell(unstale);
          assertThat(reader.peek(2L)).isEmpty();
        });
  }

  private void cacheThenChangeUnannounced() {
    cache.get(1L);
    row.set("new");
    redis.del(clients.key(1));
    assertThat(cache.get(1L)).contains("old");
  }
}
