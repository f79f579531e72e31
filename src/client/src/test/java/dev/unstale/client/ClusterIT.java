package dev.unstale.client;

import static dev.unstale.client.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisUrl;
import dev.unstale.protocol.StoredEntry;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterIT extends TopologyContract {

  private static final int AFTER_THE_CONTRACT = Order.DEFAULT + 1;

  private static RedisCluster cluster;
  private static Stack stack;

  @BeforeAll
  static void start() {
    cluster = RedisCluster.start(1);
    stack = new Stack(cluster.url());
  }

  @AfterAll
  static void stop() {
    stack.close();
    cluster.close();
  }

  @Override
  Stack stack() {
    return stack;
  }

  @Test
  @Order(AFTER_THE_CONTRACT)
  void aValueIsNoFresherThanThePrimariesThatHoldItAndItsTag() {
    Duration maxStaleness = Duration.ofMinutes(1);
    // A target with no relay, whose promises this test makes.
    Unstale client =
        clients.connect(Clients.builder(cluster.url()).target(name).maxStaleness(maxStaleness));
    UnstaleCache<Long, String> cache = clients.cache(client).l1MaxEntries(0).build(id -> "value");
    RedisServer tagHome = cluster.primaryOf("unstale:tag:cache:" + name);
    long id = idOutside(tagHome);
    RedisServer keyHome = cluster.primaryOf(clients.key(id));
    cache.get(id);
    byte[] key = clients.key(id).getBytes(UTF_8);
    StoredEntry entry = StoredEntry.parse(keyHome.client().get(key));
    long now = entry.loadedAtMillis();
    long longAgo = now - maxStaleness.toMillis() * 2;
    keyHome
        .client()
        .set(
            key,
            StoredEntry.loaded(entry.token(), longAgo, 0, entry.tagTokens(), entry.payload())
                .toBytes());

    promise(keyHome, now);
    promise(tagHome, longAgo);
    assertThat(cache.peek(id)).isEmpty();

    promise(tagHome, now);
    assertThat(cache.peek(id)).isPresent();

    int slot = RedisCluster.slotOf(clients.key(id));
    cluster.beginMove(slot, tagHome);
    Optional<Lookup.Hit<String>> elsewhere = cache.peek(id);
    cluster.finishMove(slot, tagHome);
    assertThat(elsewhere).as("a primary vouches for no key that has left it").isEmpty();
  }

  @Test
  @Order(AFTER_THE_CONTRACT)
  void readsAndEvictionsFollowASlotThatMoves() {
    UnstaleCache<Long, String> cache = tagged(unstale).l1MaxEntries(0).build(source);
    stack.commit(name, 1, "old");
    cache.get(1L);
    int slot = RedisCluster.slotOf(clients.key(1));
    RedisServer to = cluster.primaryOf(clients.key(idOutside(cluster.primaryOf(clients.key(1)))));

    cluster.beginMove(slot, to);
    assertThat(cache.get(1L)).contains("old");
    assertThat(cache.stats().l2Hits()).isOne();
    stack.commit(name, 1, "moving", Eviction.KEY.sql(name));
    eventually(() -> assertThat(cache.get(1L)).contains("moving"));

    cluster.finishMove(slot, to);
    stack.commit(name, 1, "moved", Eviction.KEY.sql(name));
    eventually(() -> assertThat(cache.get(1L)).contains("moved"));
    assertThat(cache.stats().redisErrors()).isZero();
  }

  @Test
  @Order(AFTER_THE_CONTRACT + 1)
  void aFrozenShardLeavesTheOthersInUse() {
    Unstale client =
        clients.connect(Clients.builder(cluster.url()).timeout(Duration.ofMillis(300)));
    UnstaleCache<Long, String> cache = clients.cache(client).l1MaxEntries(0).build(id -> "value");
    RedisServer tagHome = cluster.primaryOf("unstale:tag:cache:" + name);
    long frozenId = idOutside(tagHome);
    long soundId =
        LongStream.range(0, 100)
            .filter(id -> cluster.primaryOf(clients.key(id)).equals(tagHome))
            .findAny()
            .orElseThrow();
    RedisServer frozen = cluster.primaryOf(clients.key(frozenId));
    cache.get(soundId);
    frozen.pause();
    try {
      eventually(
          () ->
              assertThat(cache.get(frozenId).map(value -> client.status().breakerOpen()))
                  .contains(true));

      eventually(() -> assertThat(cache.peek(soundId)).isPresent());
    } finally {
      frozen.resume();
    }
  }

  @Test
  @Order(AFTER_THE_CONTRACT)
  void busyReadersStayRightWhileTheSlotsOfTheirKeyTagAndStreamMove() {
    UnstaleCache<Long, String> cache = tagged(unstale).build(source);
    stack.commit(name, 1, "0");
    AtomicBoolean done = new AtomicBoolean();
    List<CompletableFuture<Boolean>> readers =
        IntStream.range(0, 8)
            .mapToObj(i -> Waits.async(() -> readUntil(done, cache, i < 4)))
            .toList();
    try {
      for (String key :
          List.of(clients.key(1), "unstale:tag:" + name + "-1", "unstale:default:evictions")) {
        int slot = RedisCluster.slotOf(key);
        RedisServer to = cluster.primaryOf(clients.key(idOutside(cluster.primaryOf(key))));
        cluster.beginMove(slot, to);
        stack.commit(name, 1, "moving", Eviction.KEY.sql(name));
        cluster.finishMove(slot, to);
        stack.commit(name, 1, key, Eviction.TAG.sql(name));
        stack.awaitApplied(unstale);

        assertThat(cache.get(1L)).contains(key);
      }
    } finally {
      done.set(true);
    }
    readers.forEach(CompletableFuture::join);
  }

  @Test
  @Order(AFTER_THE_CONTRACT + 2)
  void aFailoverThatUndoesAnEvictionEndsWithTheNewValue() {
    UnstaleCache<Long, String> cache = tagged(unstale).build(source);
    RedisServer primary = cluster.primaryOf(clients.key(1));
    RedisServer replica = cluster.replicaOf(primary);
    stack.commit(name, 1, "old");
    cache.get(1L);
    replica.awaitCaughtUp(primary);
    replica.cutOff();
    stack.commit(name, 1, "new", Eviction.KEY.sql(name));
    stack.awaitApplied(unstale);
    assertThat(replica.client().clusterCountKeysInSlot(RedisCluster.slotOf(clients.key(1))))
        .isPositive();

    cluster.failoverTo(replica);

    eventually(
        () -> {
          assertThat(cache.get(1L)).contains("new");
          assertThat(String.valueOf(replica.client().get(clients.key(1)))).endsWith("new");
        });
    stack.awaitApplied(unstale);
    assertThat(cache.get(1L)).contains("new");
  }

  private long idOutside(RedisServer primary) {
    return LongStream.range(0, 100)
        .filter(id -> !cluster.primaryOf(clients.key(id)).equals(primary))
        .findAny()
        .orElseThrow();
  }

  private void promise(RedisServer server, long upto) {
    try (RedisDeployment deployment =
        new RedisDeployment(RedisUrl.parse(cluster.url()), null, Waits.LONG, Waits.LONG)) {
      for (Primary primary : deployment.discover().primaries()) {
        if (primary.endpoint().port() == server.port()) {
          server.client().set(new RedisKeys(name, "").upto(primary), upto + " []");
        }
      }
    }
  }
}
