package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.client.BloomRig.Items;
import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import org.junit.jupiter.api.Test;

class BloomSentinelIT {

  @Test
  void addsThatAFailoverLostAreMadeAgain() {
    try (RedisSentinel group = RedisSentinel.start();
        BloomRig rig = new BloomRig(group.url())) {
      Items items = rig.new Items().build();
      RedisServer old = group.primary();
      RedisServer replica = group.replica();
      replica.awaitCaughtUp(old);
      replica.cutOff();
      items.insert(100);
      items.assertComplete();
      long bitsSet = old.client().bitcount(items.key);
      assertThat(replica.client().bitcount(items.key)).isLessThan(bitsSet);

      group.failover();
      old.kill();

      items.assertComplete();
      assertThat(replica.client().bitcount(items.key)).isEqualTo(bitsSet);
    }
  }
}
