package dev.unstale.relay.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Slots;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.Ports;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Protocol.Command;

class ClusterRelayIT {
  private static final List<String> KEYS =
      Stream.concat(Shop.keys("product:", 60).stream(), Stream.of("a{b}c", "}{", "{}x", "é"))
          .toList();

  @AutoClose private RedisCluster cluster;
  @AutoClose private Shop shop;

  @Test
  void evictsPutsAndSweepsOnEveryPrimary() {
    start(0);
    shop.put(KEYS, 2);
    shop.awaitApplied();
    shop.put(KEYS, 1);
    shop.awaitApplied();
    assertThat(KEYS.stream().map(this::get)).containsOnly("2");
    assertThat(cluster.primaries())
        .allSatisfy(node -> assertThat(node.client().keys("product:*")).isNotEmpty());

    shop.database.execute("SELECT unstale.evict_prefix('product:')");
    shop.awaitApplied();
    assertThat(cached()).containsExactlyInAnyOrder("a{b}c", "}{", "{}x", "é");
    shop.evict(KEYS);
    shop.awaitApplied();
    assertThat(cached()).isEmpty();
  }

  @Test
  void oneShardThatRestartsFromAnOldSnapshotIsRepaired() {
    start(0);
    RedisServer shard = cluster.primaries().get(1);
    fill(KEYS);
    shard.client().save();
    shop.evict(KEYS);
    shop.awaitApplied();

    shop.relay.pause();
    shard.restart();
    assertThat(cached()).isNotEmpty();
    shop.relay.resume();
    shop.eventually(() -> assertThat(cached()).isEmpty());
  }

  @Test
  void aFailoverToALaggingReplicaIsRepairedAndRowsWaitMeanwhile() {
    start(1);
    RedisServer old = cluster.primaryOf(KEYS.get(0));
    RedisServer next = cluster.replicaOf(old);
    List<String> later = Shop.keys("later:", 20);
    fill(KEYS);
    fill(later);
    next.awaitCaughtUp(old);
    next.cutOff();
    shop.evict(KEYS);
    shop.awaitApplied();
    assertThat(next.client().keys("*")).contains(KEYS.get(0));

    old.kill();
    shop.evict(later);
    shop.relay.awaitLog(old.address());
    cluster.failoverTo(next);
    shop.eventually(() -> assertThat(cached()).isEmpty());
    shop.awaitApplied();
  }

  @Test
  void reachesKeysWhoseSlotIsHalfMoved() {
    start(0);
    List<String> keys = List.of("{s}:evicted", "{s}:put", "{s}:swept:1");
    int slot = Slots.of("s");
    RedisServer to = anotherPrimary(cluster, slot);
    shop.put(keys, 1);
    shop.awaitApplied();
    cluster.beginMove(slot, to);

    shop.evict(List.of("{s}:evicted"));
    shop.put(List.of("{s}:put"), 2);
    shop.database.execute("SELECT unstale.evict_prefix('{s}:swept:')");
    shop.eventually(() -> assertThat(to.client().keys("{s}*")).isEmpty());
    shop.eventually(
        () ->
            assertThat(shop.database.queryStrings("SELECT attempts FROM unstale.retry"))
                .containsExactly("0"));
    cluster.finishMove(slot, to);
    shop.awaitApplied();
    assertThat(keys.stream().map(this::get)).doesNotContain("1");
  }

  @Test
  void rowsWaitWhileTheSlotOfAMarkerIsHalfMoved() {
    start(0);
    fill(KEYS);
    int slot = Slots.COUNT - 1;
    RedisServer to = anotherPrimary(cluster, slot);
    cluster.beginMove(slot, to);
    shop.evict(KEYS);
    shop.relay.awaitLog("ASK " + slot);
    cluster.finishMove(slot, to);
    shop.awaitApplied();
    assertThat(cached()).isEmpty();
  }

  @Test
  void reshardingUnderLoadLeavesNothingStaleAndTheStreamBeating() {
    start(0);
    String stream = new RedisKeys("default", "").stream();
    AtomicBoolean moving = new AtomicBoolean(true);
    // Each key is written once and then replaced once, so no later row can mend a lost one.
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 0; moving.get(); round++) {
                List<String> evicted = inMovingSlots("evicted:" + round);
                List<String> pushed = inMovingSlots("pushed:" + round);
                shop.put(evicted, 1);
                shop.put(pushed, 1);
                shop.evict(evicted);
                shop.put(pushed, 2);
              }
            });
    try {
      for (int lap = 0; lap < 2; lap++) {
        for (String key : inMovingSlots("")) {
          move(Slots.of(key));
        }
        move(Slots.of(stream));
        move(Slots.COUNT - 1 - lap);
      }
    } finally {
      moving.set(false);
    }
    load.join();
    shop.awaitApplied();

    for (RedisServer node : cluster.primaries()) {
      assertThat(node.client().keys("{*}evicted:*")).isEmpty();
      assertThat(node.client().keys("{*}pushed:*").stream().map(node.client()::get))
          .doesNotContain("1");
    }
    shop.put(KEYS, 3);
    shop.awaitApplied();
    assertThat(KEYS.stream().map(this::get)).containsOnly("3");
    assertThat(cluster.primaryOf(stream).client().xrevrange(stream, "+", "-", 100).toString())
        .contains(KEYS.get(0));
  }

  @Test
  void aPrimaryThatRedisCliAddsIsServed() {
    start(0);
    RedisServer first = cluster.nodes().get(0);
    List<String> keys =
        IntStream.range(0, 100).mapToObj(slot -> "{" + Slots.tag(slot) + "}").toList();
    String bus = Integer.toString(Ports.free());
    try (RedisServer added = RedisServer.start("cluster-enabled yes", "cluster-port " + bus)) {
      first
          .client()
          .sendCommand(Command.CLUSTER, "MEET", "127.0.0.1", Integer.toString(added.port()), bus);
      String id = added.client().clusterMyId();
      shop.eventually(
          () -> {
            assertThat(added.client().clusterInfo()).contains("cluster_state:ok");
            assertThat(cluster.nodes()).allMatch(node -> node.client().clusterNodes().contains(id));
          });
      keys.forEach(key -> first.client().set(key, "stale"));

      ProcessBuilder reshard =
          new ProcessBuilder(
              Programs.redisCli(),
              "--cluster",
              "reshard",
              first.address(),
              "--cluster-yes",
              "--cluster-from",
              first.client().clusterMyId(),
              "--cluster-to",
              id,
              "--cluster-slots",
              "100");
      var resharding = CompletableFuture.supplyAsync(() -> CommandResult.of(reshard));
      keys.subList(1, keys.size()).forEach(key -> shop.evict(List.of(key)));
      resharding.join().orThrow();
      shop.awaitApplied();
      assertThat(added.client().keys("{*}")).containsExactly(keys.get(0));

      shop.put(keys, 1);
      shop.awaitApplied();
      assertThat(keys.stream().map(added.client()::get)).containsOnly("1");
    }
  }

  static RedisServer anotherPrimary(RedisCluster cluster, int slot) {
    List<RedisServer> nodes = cluster.nodes();
    int owner = nodes.indexOf(cluster.primaryOf(Integer.toString(Slots.tag(slot))));
    return nodes.get((owner + 1) % nodes.size());
  }

  private void start(int replicasPerShard) {
    cluster = RedisCluster.start(replicasPerShard);
    shop = new Shop(cluster.url());
  }

  private static List<String> inMovingSlots(String name) {
    return IntStream.range(0, 10).mapToObj(tag -> "{" + tag + "}" + name).toList();
  }

  /** Leaves the slot half moved until the load has gone on for a while. */
  private void move(int slot) {
    RedisServer to = anotherPrimary(cluster, slot);
    cluster.beginMove(slot, to);
    long rows = shop.database.queryLong("SELECT count(*) FROM unstale.outbox");
    shop.eventually(
        () ->
            assertThat(shop.database.queryLong("SELECT count(*) FROM unstale.outbox"))
                .isGreaterThan(rows + 100));
    cluster.finishMove(slot, to);
  }

  private void fill(List<String> keys) {
    keys.forEach(key -> cluster.primaryOf(key).client().set(key, "stale"));
  }

  private String get(String key) {
    return cluster.primaryOf(key).client().get(key);
  }

  private List<String> cached() {
    return cluster.primaries().stream()
        .flatMap(node -> node.client().keys("*").stream())
        .filter(key -> !key.startsWith(RedisKeys.OWN))
        .toList();
  }
}
