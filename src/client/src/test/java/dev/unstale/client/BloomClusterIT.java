package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.client.BloomRig.Items;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class BloomClusterIT extends BloomSafety {
  private final RedisCluster cluster = RedisCluster.start(0);
  private final BloomRig rig = new BloomRig(cluster.url());

  @Override
  BloomRig rig() {
    return rig;
  }

  @Override
  RedisServer primaryOf(String key) {
    return cluster.primaryOf(key);
  }

  @AfterAll
  void stop() {
    rig.close();
    cluster.close();
  }

  @Test
  void aFilterThatMissedAnAddOnAnotherPrimaryIsNotBelievedWhenItIsBack() {
    Items items = rig.new Items().build();
    int slot = RedisCluster.slotOf(items.key);
    RedisServer home = primaryOf(items.key);
    RedisServer away = cluster.primaries().stream().filter(p -> !p.equals(home)).findAny().get();
    // As if no filter had ever been built there.
    away.client().keys("*:marker:{*}").forEach(marker -> away.client().hdel(marker, "blooms"));

    cluster.moveSlot(slot, away);
    // The relay must learn of the move from another key: a redirected add voids the filter itself.
    rig.database.execute("SELECT unstale.evict(?)", "{" + items.name + "}");
    rig.awaitRelay();
    items.insert(10);
    rig.awaitRelay();
    cluster.moveSlot(slot, home);

    try (Unstale reader = rig.newClient(Duration.ofMinutes(5))) {
      assertThat(reader.bloom(items.name).mightContain("505")).isTrue();
    }
  }

  @Test
  void aFilterThatMissedAnAddWhileItsSlotMovedIsNotBelievedAgain() {
    Items items = rig.new Items().build();
    int slot = RedisCluster.slotOf(items.key);
    RedisServer home = primaryOf(items.key);
    RedisServer away = cluster.primaries().stream().filter(p -> !p.equals(home)).findAny().get();

    cluster.beginMove(slot, away);
    items.insert(10);
    rig.awaitRelay();
    cluster.finishMove(slot, away);
    items.assertOutOfUse();

    cluster.moveSlot(slot, home);
    items.assertOutOfUse();
    items.build().assertComplete();
    assertThat(rig.database.queryLong("SELECT count(*) FROM unstale.dead_letter")).isZero();
  }
}
