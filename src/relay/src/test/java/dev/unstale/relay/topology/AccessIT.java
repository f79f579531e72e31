package dev.unstale.relay.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.Slots;
import dev.unstale.testkit.PrivateCa;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/** The users that docs/redis.md tells people to create, over TLS, on each kind of deployment. */
class AccessIT {
  private static final PrivateCa CA = PrivateCa.create();
  private static final String TRUST = "--redis-ca-file=" + CA.certificate();
  private static final String KEY = "product:1";

  @Test
  void standaloneInAnotherDatabase() throws IOException {
    try (RedisServer server = RedisServer.startTls(CA);
        Jedis third = server.connect()) {
      createUser(0, List.of(server));
      third.select(3);
      server.client().set(KEY, "of another application");
      try (Shop shop = new Shop(asRelay(server.url()) + "/3", TRUST)) {
        useEverything(shop, third, List.of(server));
      }
      assertThat(server.client().keys("*")).containsExactly(KEY);
    }
  }

  @Test
  void sentinel() throws IOException {
    try (RedisSentinel group = RedisSentinel.startTls(CA)) {
      createUser(0, List.of(group.primary()));
      createUser(1, group.sentinels());
      String url = asRelay(group.url()) + "/1?sentinel_username=relay&sentinel_password=PASSWORD";
      try (Shop shop = new Shop(url, TRUST);
          Jedis first = group.primary().connect()) {
        first.select(1);
        useEverything(shop, first, List.of(group.primary()));
        assertThat(group.sentinels().get(0).client().clientList()).contains("user=relay");
      }
    }
  }

  @Test
  void cluster() throws IOException {
    try (RedisCluster cluster = RedisCluster.startTls(CA, 0)) {
      createUser(0, cluster.nodes());
      try (Shop shop = new Shop(asRelay(cluster.url()), TRUST)) {
        useEverything(shop, cluster.primaryOf(KEY).client(), cluster.nodes());

        RedisServer other = ClusterRelayIT.anotherPrimary(cluster, Slots.of(KEY));
        cluster.primaryOf(KEY).client().set(KEY, "stale");
        cluster.beginMove(Slots.of(KEY), other);
        shop.evict(List.of(KEY));
        shop.awaitApplied();
        assertThat(other.client().clusterGetKeysInSlot(Slots.of(KEY), 10)).doesNotContain(KEY);
      }
    }
  }

  @Test
  void aWrongPasswordIsAnOutageThatEndsWhenItIsMended() throws IOException {
    try (RedisServer server = RedisServer.start()) {
      createUser(0, List.of(server));
      try (Shop shop = new Shop(asRelay(server.url()))) {
        server.client().set(KEY, "stale");
        server.client().aclSetUser("relay", "resetpass");
        server.client().sendCommand(() -> "CLIENT".getBytes(UTF_8), "KILL", "USER", "relay");
        shop.evict(List.of(KEY));
        shop.relay.awaitLog("WRONGPASS");

        createUser(0, List.of(server));
        shop.awaitApplied();
        assertThat(server.client().exists(KEY)).isFalse();
        assertThat(shop.relay.log()).doesNotContain("PASSWORD");
      }
    }
  }

  private static void useEverything(Shop shop, Jedis holder, List<RedisServer> servers) {
    shop.put(List.of(KEY), 2);
    shop.awaitApplied();
    shop.put(List.of(KEY), 1);
    shop.awaitApplied();
    assertThat(holder.get(KEY)).isEqualTo("2");
    shop.command("why", KEY);
    shop.command("audit", "--query", "SELECT 'product:1', '2'");
    shop.command("doctor");

    shop.command("bloom", "rebuild", "products", "--query", "SELECT '1'");
    shop.database.execute("SELECT unstale.bloom_add('products', '2'), unstale.evict_tag('t')");
    shop.database.execute("SELECT unstale.evict_prefix('product:')");
    shop.awaitApplied();
    assertThat(holder.exists(KEY)).isFalse();
    holder.set(KEY, "stale");
    shop.command("evict", "--direct", KEY);
    assertThat(holder.set(KEY, "stale", SetParams.setParams().nx())).isNotNull();
    shop.command("evict", "--direct", "--prefix", "product:");
    assertThat(holder.exists(KEY)).isFalse();
    shop.command("status");
    shop.command("bloom", "drop", "products");
    for (RedisServer server : servers) {
      // The one denial comes from "why", which looks for the key as Django would spell it.
      assertThat(server.client().aclLog().stream().map(denial -> denial.getObject()))
          .isSubsetOf(":1:" + KEY);
    }
  }

  /** Runs the page's first or second block of ACL commands. */
  private static void createUser(int block, List<RedisServer> servers) throws IOException {
    List<String> blocks =
        Arrays.stream(Files.readString(Path.of("../../docs/redis.md")).split("```\n", -1))
            .filter(text -> text.startsWith("ACL SETUSER relay "))
            .toList();
    for (String line : blocks.get(block).lines().toList()) {
      String[] rules = line.substring("ACL SETUSER relay ".length()).split(" ", -1);
      servers.forEach(server -> server.client().aclSetUser("relay", rules));
    }
  }

  private static String asRelay(String url) {
    return url.replace("://", "://relay:PASSWORD@");
  }
}
