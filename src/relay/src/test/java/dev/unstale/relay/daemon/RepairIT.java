package dev.unstale.relay.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.StreamEntry;
import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.Ports;
import dev.unstale.testkit.RelayProcess;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** One Redis that goes away, or back in time. */
class RepairIT {
  @AutoClose final Stack stack = new Stack();

  @Test
  void aRestartFromAnOldSnapshotIsRepairedFromWhereItStood() {
    stack.startRelay("--again-delay", "0s");
    stack.apply("SELECT unstale.evict('refilled'), unstale.put('pushed', 'old', 1)");
    stack.redis().mset("evicted", "old", "swept:1", "old", "refilled", "fresh");
    stack.redis().save();
    stack.apply(
        "SELECT unstale.evict('evicted'), unstale.put('pushed', 'new', 2), unstale.evict_prefix('swept:')");
    Stack.until(() -> stack.database.queryLong("SELECT count(*) FROM unstale.pending") == 0);
    String epoch = lastEpoch();

    stack.server.kill();
    stack.server.restart();
    stack.awaitCaughtUp();
    assertThat(stack.redis().mget("evicted", "pushed", "swept:1", "refilled"))
        .containsExactly(null, null, null, "fresh");
    assertThat(lastEpoch()).isNotEqualTo(epoch);
  }

  @Test
  void aLostMarkerOrAFlushRepairsAllThatIsRetainedAndIsRoutine() {
    RelayProcess relay = stack.startRelay("--again-delay", "0s");
    stack.apply("SELECT unstale.evict('key'), unstale.put('fenced', 'new', 9)");
    Stack.until(() -> stack.database.queryLong("SELECT count(*) FROM unstale.pending") == 0);
    stack.redis().set("key", "old");
    stack.redis().del("unstale:default:marker", "unstale:default:evictions");
    stack.awaitCaughtUp();
    assertThat(stack.redis().mget("key", "fenced")).containsExactly(null, "new");

    stack.redis().flushAll();
    stack.awaitCaughtUp();
    stack.apply("SELECT unstale.put('fenced', 'older', 8)");
    assertThat(stack.redis().get("fenced")).isNull();
    assertThat(relay.get("/metrics").body()).containsPattern("unstale_repairs_total\\S* 2");
    assertThat(stack.database.queryBoolean("SELECT alarm IS NULL FROM unstale.target")).isTrue();
  }

  @Test
  void aSnapshotOlderThanTheHistoryVoidsUnstalesEntriesAndRaisesTheAlarm() {
    stack.startRelay("--again-delay", "0s", "--retention", "1s");
    stack.apply("SELECT unstale.put('pushed', 'old', 1)");
    stack.redis().mset("unstale:tag:cache", "token", "session:1", "not ours");
    stack.redis().save();
    stack.sql("SELECT unstale.put('pushed', 'new', 2)");
    Stack.until(() -> stack.database.queryLong("SELECT count(*) FROM unstale.outbox") == 0);

    stack.server.kill();
    stack.server.restart();
    stack.awaitCaughtUp();
    assertThat(stack.redis().mget("pushed", "unstale:tag:cache", "session:1"))
        .containsExactly(null, null, "not ours");
    assertThat(stack.database.queryString("SELECT alarm FROM unstale.target"))
        .contains("unstale ack");
  }

  @Test
  void anOutageUsesNoAttemptsAndIsLoggedOnce() {
    try (FaultProxy proxy = FaultProxy.to(stack.server.port())) {
      proxy.refuse();
      RelayProcess relay = stack.launch(proxy.redisUrl(), "--max-attempts", "1");
      relay.awaitLog("Waiting for Redis");
      assertThat(relay.get("/healthz").status()).isEqualTo(200);
      assertThat(relay.get("/readyz").status()).isEqualTo(503);
      proxy.heal();
      relay.awaitReady();

      Jedis redis = stack.redis();
      survives(relay, proxy::blackHole, proxy::heal);
      survives(relay, () -> redis.replicaof("127.0.0.1", Ports.free()), redis::replicaofNoOne);
      survives(
          relay,
          () -> redis.configSet("min-replicas-to-write", "1"),
          () -> redis.configSet("min-replicas-to-write", "0"));
      survives(
          relay,
          () -> redis.aclSetUser("default", "-unlink"),
          () -> redis.aclSetUser("default", "+unlink"));

      assertThat(stack.database.queryLong("SELECT count(*) FROM unstale.dead_letter")).isZero();
      assertThat(relay.log().lines().filter(line -> line.contains("Waiting for Redis"))).hasSize(5);
    }
  }

  /** The policy spares the marker: a cache this small would lose it with every other batch. */
  @Test
  void underLruPressureNoKeyEndsUpStale() {
    stack.startRelay("--again-delay", "0s");
    long room = Long.parseLong(stack.server.info("used_memory")) + 2_500_000;
    stack
        .redis()
        .configSet(Map.of("maxmemory", Long.toString(room), "maxmemory-policy", "volatile-lru"));
    stack.apply(
        """
        INSERT INTO unstale.outbox (op, cache_key, value, version)
        SELECT 'put', 'lru:' || i, version || repeat('.', 200), version
        FROM (VALUES (2), (1)) v (version), generate_series(1, 10000) i ORDER BY version DESC
        """);
    assertThat(Long.parseLong(stack.server.info("evicted_keys"))).isPositive();
    String[] keys =
        IntStream.rangeClosed(1, 10_000).mapToObj(i -> "lru:" + i).toArray(String[]::new);
    assertThat(stack.redis().mget(keys)).noneMatch(value -> value != null && value.startsWith("1"));
  }

  @Test
  void aBacklogIsAppliedInWindowsThatCanEachBeSavedAndQuietDaysTakeNoTime() {
    stack.startRelay().terminate();
    stack.sql(
        """
        DO $$ BEGIN
          DELETE FROM unstale.milestone;
          FOR n IN 1..10000 LOOP
            PERFORM unstale.evict(n || ':' || k) FROM generate_series(1, 5000) k WHERE n <= 2;
            COMMIT;
            INSERT INTO unstale.milestone (taken_at) VALUES (clock_timestamp());
            COMMIT;
          END LOOP;
        END $$""");
    stack.startRelay("--again-delay", "0s");
    stack.awaitCaughtUp();
    assertThat(stack.stream())
        .extracting(entry -> entry.keys().size())
        .filteredOn(size -> size > 0)
        .containsExactly(4000, 1000, 4000, 1000);
  }

  @Test
  void milestonesAreNotedWhileNobodyLeads() {
    stack.startRelay();
    stack.server.kill();
    Stack.until(() -> stack.database.queryBoolean("SELECT outage IS NOT NULL FROM unstale.target"));
    String since = stack.database.queryString("SELECT now()");
    Stack.until(
        () ->
            stack.database.queryBoolean(
                "SELECT EXISTS (SELECT FROM unstale.milestone WHERE taken_at > ?::timestamptz)",
                since));
  }

  private void survives(RelayProcess relay, Runnable outage, Runnable recovery) {
    stack.redis().set("key", "old");
    outage.run();
    stack.sql("SELECT unstale.evict('key')");
    Stack.until(() -> relay.get("/readyz").status() == 503);
    Stack.until(() -> stack.database.queryBoolean("SELECT outage IS NOT NULL FROM unstale.target"));
    recovery.run();
    relay.awaitReady();
    Stack.until(() -> !stack.redis().exists("key"));
  }

  private String lastEpoch() {
    List<StreamEntry> entries = stack.stream();
    return entries.get(entries.size() - 1).epoch();
  }
}
