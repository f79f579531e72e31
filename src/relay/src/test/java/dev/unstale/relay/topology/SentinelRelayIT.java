package dev.unstale.relay.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SentinelRelayIT {
  private static final List<String> KEYS = Shop.keys("product:", 20);
  private static final List<String> SWEPT = Shop.keys("catalog:", 20);
  private static final List<String> PUSHED = List.of("price:1");

  @AutoClose private final RedisSentinel group = RedisSentinel.start();
  @AutoClose private final Shop shop = new Shop(group.url());

  @ParameterizedTest(name = "the old primary dies: {0}")
  @ValueSource(booleans = {true, false})
  void aFailoverToALaggingReplicaIsRepaired(boolean dies) {
    RedisServer old = group.primary();
    RedisServer next = group.replica();
    Stream.concat(KEYS.stream(), SWEPT.stream()).forEach(key -> old.client().set(key, "stale"));
    old.client().set("product:kept", "fresh");
    shop.put(PUSHED, 1);
    shop.awaitApplied();
    next.awaitCaughtUp(old);
    next.cutOff();

    shop.evict(KEYS);
    shop.put(PUSHED, 2);
    shop.database.execute("SELECT unstale.evict_prefix('catalog:')");
    shop.awaitApplied();
    assertThat(cached(old)).containsExactlyInAnyOrder("product:kept", "price:1");
    assertThat(cached(next)).containsAll(KEYS).containsAll(SWEPT);

    if (dies) {
      old.kill();
      group.sentinels().get(0).kill();
    }
    group.failover();
    shop.eventually(() -> assertThat(cached(next)).containsExactly("product:kept"));

    shop.put(PUSHED, 3);
    shop.awaitApplied();
    assertThat(next.client().get("price:1")).isEqualTo("3");
  }

  private static List<String> cached(RedisServer server) {
    return server.client().keys("*").stream()
        .filter(key -> !key.startsWith(RedisKeys.OWN))
        .toList();
  }
}
