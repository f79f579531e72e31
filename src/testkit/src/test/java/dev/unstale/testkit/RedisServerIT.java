package dev.unstale.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RedisServerIT {
  @Test
  void aRestartGoesBackToTheLastSnapshot() {
    try (var redis = RedisServer.start()) {
      redis.client().set("key", "old");
      redis.client().save();
      redis.client().del("key");

      redis.restart();

      assertThat(redis.client().get("key")).isEqualTo("old");
    }
  }

  @Test
  void aSentinelFailoverToACutOffReplicaLosesWrites() {
    try (var group = RedisSentinel.startTls(PrivateCa.create())) {
      loseADelete(group.primary(), group.replica());

      group.failover();

      assertThat(group.primary().client().get("key")).isEqualTo("old");
    }
  }

  @Test
  void aClusterFailsOverAndReshards() {
    try (var cluster = RedisCluster.start(1)) {
      RedisServer replica = cluster.replicaOf(cluster.primaryOf("key"));
      loseADelete(cluster.primaryOf("key"), replica);

      cluster.failoverTo(replica);
      assertThat(cluster.primaryOf("key")).isSameAs(replica);

      RedisServer other = cluster.primaryOf("b");
      cluster.moveSlot(RedisCluster.slotOf("key"), other);
      assertThat(other.client().get("key")).isEqualTo("old");
    }
  }

  private static void loseADelete(RedisServer primary, RedisServer replica) {
    primary.client().set("key", "old");
    replica.awaitCaughtUp(primary);
    replica.cutOff();
    primary.client().del("key");
  }
}
