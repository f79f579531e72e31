package dev.unstale.client;

import static dev.unstale.client.BloomRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.client.BloomRig.HeldRebuild;
import dev.unstale.client.BloomRig.Items;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The ways in which a Bloom filter could come to hide a real row, on any topology. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class BloomSafety {

  abstract BloomRig rig();

  abstract RedisServer primaryOf(String key);

  @Test
  void ofTwoRebuildsTheNewerWinsAndLosesNoInsert() throws SQLException {
    Items items = rig().new Items();
    HeldRebuild older = items.holdRebuild(1_000);
    items.insert(100);
    HeldRebuild newer;
    try (Connection slow = rig().database.begin()) {
      TestDatabase.execute(slow, "INSERT INTO " + items.name + " DEFAULT VALUES");
      // Large enough to be merged in several chunks.
      newer = items.holdRebuild(1_000_000);
      slow.commit();
    }
    items.insert(1_500);
    items.assertOutOfUse();

    CommandResult lost = older.finish();
    assertThat(lost.exitCode()).isEqualTo(1);
    assertThat(lost.stderr()).contains("a newer rebuild");
    newer.finish().orThrow();
    items.assertComplete();
    assertThat(primaryOf(items.key).client().keys(items.key + "*")).containsExactly(items.key);
    assertThat(primaryOf(items.key).client().ttl(items.key)).isEqualTo(-1);
  }

  @Test
  void aRollbackOfRedisIsRepairedInTheFilterAndInItsDraft() throws SQLException {
    Items items = rig().new Items().build();
    RedisServer redis = primaryOf(items.key);
    HeldRebuild rebuild = items.holdRebuild(5_000);
    redis.client().save();
    items.insert(100);
    items.assertComplete();

    redis.kill();
    assertThat(items.deniesAnything()).isFalse();
    redis.restart();
    items.assertComplete();

    rebuild.awaitIdleConnection();
    rebuild.finish().orThrow();
    items.assertComplete();
  }

  @Test
  void aFlushEndsTheFilterAndItsRebuildAndNoAddBringsThemBack() throws SQLException {
    Items items = rig().new Items().build();
    HeldRebuild rebuild = items.holdRebuild(5_000);
    items.insert(10);

    primaryOf(items.key).client().flushAll();
    items.insert(10);

    items.assertOutOfUse();
    assertThat(rebuild.finish().exitCode()).isEqualTo(1);
    assertThat(primaryOf(items.key).client().keys(items.key + "*")).isEmpty();
  }

  @Test
  void aFilterAnswersMaybeWhileTheRelayIsStoppedAndOnceItIsEvicted() throws SQLException {
    Items items = rig().new Items().build();
    rig().relay.pause();
    try (Unstale strict = rig().newClient(Duration.ofMillis(300))) {
      items.insert(1);
      assertThat(items.filter.mightContain("501")).as("within maxStaleness").isFalse();
      eventually(() -> strict.bloom(items.name).mightContain("501"));
    } finally {
      rig().relay.resume();
    }
    items.assertComplete();

    RedisServer redis = primaryOf(items.key);
    redis.client().pexpire(items.key, 60_000);
    redis.client().configSet(Map.of("maxmemory-policy", "volatile-random", "maxmemory", "1"));
    eventually(() -> !redis.client().exists(items.key));
    redis.client().configSet(Map.of("maxmemory", "0", "maxmemory-policy", "noeviction"));
    items.insert(10);
    try (Connection connection = rig().database.connect()) {
      items.filter.add(connection, "direct");
    }

    items.assertOutOfUse();
    assertThat(redis.client().exists(items.key)).isFalse();
  }
}
