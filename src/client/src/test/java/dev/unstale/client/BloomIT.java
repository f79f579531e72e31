package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.unstale.client.BloomRig.HeldRebuild;
import dev.unstale.client.BloomRig.Items;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.params.RestoreParams;

class BloomIT extends BloomSafety {
  private final RedisServer redis = RedisServer.start();
  private final BloomRig rig = new BloomRig(redis.url());

  @Override
  BloomRig rig() {
    return rig;
  }

  @Override
  RedisServer primaryOf(String key) {
    return redis;
  }

  @AfterAll
  void stop() {
    rig.close();
    redis.close();
  }

  @Test
  void aWriterAndOtherProcessesFindAnItemBeforeTheRelayHasSeenIt() throws SQLException {
    Items items = rig.new Items().build();
    try (Unstale other = rig.newClient(Duration.ofMinutes(5));
        Connection connection = rig.database.begin()) {
      byte[] before = redis.client().dump(items.key);
      items.filter.add(connection, "new");
      assertThat(other.bloom(items.name).mightContain("new")).isTrue();

      redis.client().restore(items.key, 0, before, RestoreParams.restoreParams().replace());
      assertThat(other.bloom(items.name).mightContain("new")).isFalse();
      assertThat(items.filter.mightContain("new")).isTrue();

      connection.commit();
      rig.awaitRelay();
      assertThat(other.bloom(items.name).mightContain("new")).isTrue();
    }
  }

  @Test
  void aGuardKeepsUnknownKeysFromTheLoaderAndItsRefusalIsNeverCached() {
    Items items = rig.new Items().build();
    List<Integer> loaded = new CopyOnWriteArrayList<>();
    UnstaleCache<Integer, String> cache =
        rig.client
            .cache("guarded", Codec.utf8())
            .guardedBy(items.filter)
            .build(
                (Integer id) -> {
                  loaded.add(id);
                  return "row " + id;
                });

    assertThat(cache.get(1)).contains("row 1");
    assertThat(cache.get(501)).isEmpty();
    assertThat(cache.lookup(501)).isInstanceOf(Lookup.Hit.class);
    assertThat(cache.getAll(List.of(1, 2, 501, 502))).isEqualTo(Map.of(1, "row 1", 2, "row 2"));
    assertThat(loaded).containsExactly(1, 2);
    assertThat(cache.stats().impossibleKeys()).isEqualTo(4);
    assertThat(cache.getFresh(502)).contains("row 502");

    // This evicts a key of another cache, so only the filter changes for this one.
    items.insert(1);
    rig.awaitRelay();
    assertThat(cache.get(501)).contains("row 501");
  }

  @Test
  void anAddThatRedisRefusesEndsTheFilterAndHoldsUpNothing() {
    Items items = rig.new Items().build();
    redis.client().aclSetUser("default", "-bitfield");
    try {
      items.insert(1);
      rig.awaitRelay();
    } finally {
      redis.client().aclSetUser("default", "+bitfield");
    }

    items.assertOutOfUse();
    rig.relay.awaitLog("Redis refused to add to " + items.key);
  }

  @Test
  void aFilterCountsOnlyWithItsMarker() {
    Items items = rig.new Items().build();

    redis.client().del("unstale:default:marker");

    items.assertOutOfUse();
    assertThat(redis.client().exists(items.key)).isTrue();
  }

  @Test
  void aFilterEndsWhenTheAddsThatItMayHaveMissedArePruned() {
    Items items = rig.new Items().build();

    rig.database.execute("UPDATE unstale.pruned SET until = now(), id = 1");
    try {
      redis.client().hset("unstale:default:marker", Map.of("checkpoint", "", "stamp", "other"));
      items.assertOutOfUse();
    } finally {
      rig.database.execute("UPDATE unstale.pruned SET until = DEFAULT, id = DEFAULT");
    }
  }

  @Test
  void aFilterEndsWhenItsTableIsUntracked() {
    Items items = rig.new Items().build();

    String metric =
        "unstale_bloom_false_positive_ratio{filter=\"%s\",target=\"default\"} "
            .formatted(items.name);
    BloomRig.eventually(() -> rig.relay.get("/metrics").body().contains(metric));
    assertThat(rig.relay.get("/metrics").body()).doesNotContain(metric + "1.0\n");

    rig.database.execute("SELECT unstale.untrack(?::regclass)", items.name);

    BloomRig.eventually(() -> rig.relay.get("/metrics").body().contains(metric + "1.0\n"));

    items.assertOutOfUse();
  }

  @Test
  void aFilterEndsWhenItsColumnIsRenamed() {
    Items items = rig.new Items().build();

    rig.database.execute("ALTER TABLE " + items.name + " RENAME id TO code");
    items.insert(1);

    items.assertOutOfUse();
    assertThat(redis.client().exists(items.key)).isFalse();
  }

  @Test
  void aFullRedisStillTakesAddsAndAnswersChecks() {
    Items items = rig.new Items().build();
    redis.client().configSet("maxmemory", "1");
    try {
      items.insert(10);
      items.assertComplete();
    } finally {
      redis.client().configSet("maxmemory", "0");
    }

    assertThat(items.filter.mightContain("x".repeat(65_537))).isTrue();
  }

  @Test
  void theManualsCommandsAreEnoughForAClient() throws IOException, SQLException {
    Items items = rig.new Items().build();
    String grants =
        Files.readAllLines(Path.of("../../docs/bloom.md")).stream()
            .filter(line -> line.startsWith("ACL SETUSER app "))
            .findFirst()
            .orElseThrow()
            .replace("ACL SETUSER app", "on >secret");
    redis.client().aclSetUser("app", grants.split(" ", -1));

    try (Unstale app = Unstale.connect(redis.url().replace("://", "://app:secret@"));
        Connection connection = rig.database.begin()) {
      BloomRig.eventually(() -> !app.bloom(items.name).mightContain("new"));
      BloomRig.eventually(
          () -> {
            app.bloom(items.name).add(connection, "new");
            return items.filter.mightContain("new");
          });
    }
  }

  @Test
  void aDraftLivesOnlyAsLongAsItsRebuildRenewsIt() throws SQLException {
    Items items = rig.new Items();
    String draft = new RedisKeys("default", "").bloomDraft(items.name);
    HeldRebuild rebuild = items.holdRebuild(1_000);
    assertThat(redis.client().ttl(draft)).isBetween(1L, 60L);

    redis.client().expire(draft, 30);
    BloomRig.eventually(() -> redis.client().ttl(draft) > 30);

    rebuild.finish().orThrow();
  }

  @Test
  void aNameThatNoFilterCanHaveIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> rig.client.bloom("}"));
  }
}
