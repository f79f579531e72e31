package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.Ports;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisServer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClusterIT {
  private static final List<String> KEYS =
      Stream.concat(
              IntStream.range(0, 50).mapToObj(i -> "key:" + i),
              Stream.of("{}x", "a{b}c", "}{", "é{ü}", ""))
          .toList();

  @AutoClose private static final RedisCluster CLUSTER = RedisCluster.start(1);
  @AutoClose private final RedisRouter router = new RedisRouter(Deployments.at(CLUSTER.url()));

  @Test
  void routesEachKeyAsRedisDoesAndKeepsTheOrderOfReplies() {
    router.forEachKey(KEYS, key -> Command.of("SET", key, key));
    assertThat(router.forEachKey(KEYS, key -> Command.of("GET", key)).stream().map(Replies::text))
        .isEqualTo(KEYS);
    for (String key : KEYS) {
      assertThat(Slots.of(key)).isEqualTo(CLUSTER.primaryOf(key).client().clusterKeySlot(key));
      assertThat(Deployments.portOf(router.topology(), key))
          .isEqualTo(CLUSTER.primaryOf(key).port());
    }
  }

  @Test
  void followsAskAndMovedWhileASlotMoves() {
    String key = "moving";
    Command read = Command.script(new Script("return redis.call('GET', KEYS[1])"), List.of(key));
    router.call(key, Command.of("SET", key, "v"));
    Primary first = router.topology().primaryOf(key);
    RedisServer to =
        CLUSTER.primaries().stream()
            .filter(node -> node != CLUSTER.primaryOf(key))
            .findFirst()
            .orElseThrow();

    CLUSTER.beginMove(Slots.of(key), to);
    assertThat(Replies.text(router.call(key, read))).isEqualTo("v");
    assertThat(((ReplyError) router.onPrimary(first, List.of(read)).get(0)).code())
        .isEqualTo("ASK");
    CLUSTER.finishMove(Slots.of(key), to);
    assertThat(Replies.text(router.pipeline(key, List.of(read)).get(0))).isEqualTo("v");
    await()
        .atMost(Deployments.PATIENT)
        .until(() -> Deployments.portOf(router.topology(), key) == to.port());
  }

  @Test
  void outlivesItsOnlySeedAndServesTheOtherShardsMeanwhile() {
    RedisServer seed = CLUSTER.primaryOf(KEYS.get(0));
    RedisServer replica = CLUSTER.replicaOf(seed);
    List<String> elsewhere = KEYS.stream().filter(key -> CLUSTER.primaryOf(key) != seed).toList();
    try (RedisRouter seeded =
        new RedisRouter(Deployments.at("redis+cluster://" + seed.address()))) {
      seeded.forEachKey(KEYS, key -> Command.of("SET", key, "v"));
      seed.kill();
      assertThatThrownBy(() -> seeded.forEachKey(KEYS, key -> Command.of("DEL", key)))
          .hasMessageContaining(seed.address());
      assertThat(seeded.forEachKey(elsewhere, key -> Command.of("EXISTS", key))).containsOnly(0L);

      CLUSTER.failoverTo(replica);
      await()
          .atMost(Deployments.PATIENT)
          .until(() -> Deployments.portOf(seeded.topology(), KEYS.get(0)) == replica.port());
    }
  }

  @Test
  void explainsAWrongUrlAndUncoveredSlots() {
    assertThatThrownBy(() -> Deployments.connect(CLUSTER.primaries().get(0).url()))
        .hasMessageContaining("redis+cluster://");
    try (RedisServer lone =
        RedisServer.start("cluster-enabled yes", "cluster-port " + Ports.free())) {
      lone.client().clusterAddSlots(0);
      assertThatThrownBy(() -> Deployments.connect("redis+cluster://" + lone.address()))
          .hasMessageContaining("no owner of slot 1");
    }
  }
}
