package dev.unstale.spring;

import static dev.unstale.spring.Application.Kind.JDBC_CACHE_OUTSIDE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.PrivateCa;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Sentinel, Cluster and TLS, each with a login, reached through Spring's own settings. */
class TopologiesIT {
  private static final PrivateCa CA = PrivateCa.create();
  private static final String USER = "user shop on >s3cret ~* &* +@all";

  private final long id = Servers.newProduct();
  private final String key = "product::" + id;

  @Test
  void sentinel() {
    try (RedisSentinel group = RedisSentinel.startTls(CA, USER);
        RelayProcess relay = relay(group.url() + "/2", "sentinel");
        Application app =
            start(
                "unstale.target=sentinel",
                "spring.data.redis.database=2",
                "spring.data.redis.sentinel.master=" + RedisSentinel.MASTER_NAME,
                "spring.data.redis.sentinel.nodes=" + addresses(group.sentinels()))) {
      relay.awaitReady();
      Supplier<String> stored =
          () -> {
            try (Jedis primary = group.primary().connect()) {
              primary.select(2);
              return primary.get(key);
            }
          };
      assertFollows(app, stored);
    }
  }

  @Test
  void cluster() {
    try (RedisCluster cluster = RedisCluster.startTls(CA, 0, USER);
        RelayProcess relay = relay(cluster.url(), "cluster");
        Application app =
            start(
                "unstale.target=cluster",
                "spring.data.redis.cluster.nodes=" + addresses(cluster.nodes()))) {
      relay.awaitReady();
      assertFollows(app, () -> cluster.primaryOf(key).client().get(key));
      app.shop.changeAll(() -> app.write(id, "cleared"));
      assertThat(app.name(id)).isEqualTo("cleared");
    }
  }

  /** A change by another service reaches the application, whose new value reaches Redis. */
  private void assertFollows(Application app, Supplier<String> stored) {
    app.catchUp();
    assertThat(app.name(id)).isEqualTo("old");
    assertThat(stored.get()).contains("\"old\"");
    Servers.renameElsewhere(id, "new");
    app.catchUp();
    assertThat(app.name(id)).isEqualTo("new");
    assertThat(stored.get()).contains("\"new\"");
  }

  private static RelayProcess relay(String url, String target) {
    return RelayProcess.start(
        Servers.OWNER.url(), url, "--target=" + target, "--redis-ca-file=" + CA.certificate());
  }

  private static Application start(String... properties) {
    return new Application(
        Application.describe(JDBC_CACHE_OUTSIDE)
            .properties(
                "spring.ssl.bundle.pem.private.truststore.certificate=file:" + CA.certificate(),
                "spring.data.redis.ssl.bundle=private",
                "spring.data.redis.username=shop",
                "spring.data.redis.password=s3cret")
            .properties(properties)
            .run());
  }

  private static String addresses(List<RedisServer> servers) {
    return servers.stream().map(RedisServer::address).collect(Collectors.joining(","));
  }
}
