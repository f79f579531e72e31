package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.Ports;
import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SentinelIT {
  @AutoClose private static final RedisSentinel GROUP = RedisSentinel.start();

  @Test
  void followsAFailoverThoughTheOldPrimaryAndAnOutdatedSentinelStillAnswer() {
    try (RedisRouter router = new RedisRouter(Deployments.at(GROUP.url()))) {
      RedisServer next = GROUP.replica();
      router.call("k", Command.of("SET", "k", "v"));
      GROUP.failover();
      await()
          .atMost(Deployments.PATIENT)
          .until(() -> Deployments.portOf(router.topology(), "k") == next.port());
      assertThat(Replies.text(router.call("k", Command.of("INFO", "server"))))
          .contains("tcp_port:" + next.port());

      // A sentinel that missed the failover is listed before one that saw it.
      RedisServer outdated = GROUP.sentinels().get(0);
      outdated.client().sentinelRemove(RedisSentinel.MASTER_NAME);
      outdated.client().sentinelMonitor(RedisSentinel.MASTER_NAME, "127.0.0.1", Ports.free(), 2);
      try (RedisDeployment deployment = Deployments.at(urlOf(outdated, GROUP.sentinels().get(1)))) {
        assertThat(Deployments.portOf(deployment.discover(), "k")).isEqualTo(next.port());
      } finally {
        outdated.client().sentinelRemove(RedisSentinel.MASTER_NAME);
        outdated.client().sentinelMonitor(RedisSentinel.MASTER_NAME, "127.0.0.1", next.port(), 2);
      }
    }
  }

  @Test
  void neitherADeadNorASilentSentinelHoldsUpDiscovery() {
    try (FaultProxy silent = FaultProxy.to(GROUP.sentinels().get(0).port())) {
      silent.blackHole();
      String url =
          GROUP
              .url()
              .replace(
                  "://", "://127.0.0.1:%d,127.0.0.1:%d,".formatted(silent.port(), Ports.free()));
      try (RedisDeployment deployment = Deployments.at(url, Duration.ofMinutes(1))) {
        assertThat(CompletableFuture.supplyAsync(deployment::discover))
            .succeedsWithin(Deployments.PATIENT)
            .isEqualTo(Topology.single(new Endpoint("127.0.0.1", GROUP.primary().port())));
      }
    }
  }

  @Test
  void logsInToSentinelsWithTheirOwnCredentials() {
    RedisServer sentinel = GROUP.sentinels().get(2);
    sentinel
        .client()
        .aclSetUser(
            "asker", "on", ">secret", "+sentinel|master", "+sentinel|get-master-addr-by-name");
    String url = urlOf(sentinel) + "?sentinel_username=asker&sentinel_password=";
    try (NodeConnection connection = Deployments.connect(url + "secret")) {
      assertThat(connection.endpoint().port()).isEqualTo(GROUP.primary().port());
    }
    assertThatThrownBy(() -> Deployments.connect(url + "wrong")).hasMessageContaining("WRONGPASS");
  }

  @Test
  void explainsAWrongUrl() {
    assertThatThrownBy(() -> Deployments.connect(GROUP.sentinels().get(0).url()))
        .hasMessageContaining("redis+sentinel://");
    assertThatThrownBy(() -> Deployments.connect(urlOf(GROUP.primary())))
        .hasMessageContaining("as redis://HOST");
    assertThatThrownBy(() -> Deployments.connect(GROUP.url() + "x"))
        .hasMessageContaining("No such master");
  }

  private static String urlOf(RedisServer... sentinels) {
    String hosts =
        Arrays.stream(sentinels).map(RedisServer::address).collect(Collectors.joining(","));
    return "redis+sentinel://" + hosts + "/" + RedisSentinel.MASTER_NAME;
  }
}
