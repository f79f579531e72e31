package dev.unstale.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.IOUtils;

class FaultProxyIT {
  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final FaultProxy proxy = FaultProxy.to(redis.port());
  private final Jedis client = new Jedis(Ports.HOST, proxy.port(), 30_000);

  @BeforeEach
  void connect() {
    client.ping();
  }

  @AfterEach
  void disconnect() {
    IOUtils.closeQuietly(client);
  }

  @Test
  void aResetBreaksOnlyOpenConnections() {
    proxy.reset();

    assertThatThrownBy(client::ping).isInstanceOf(JedisConnectionException.class);
    try (var next = new Jedis(Ports.HOST, proxy.port(), 30_000)) {
      assertThat(next.ping()).isEqualTo("PONG");
    }
  }

  @Test
  void aBlackHoleSwallowsTheRequest() {
    proxy.blackHole();

    assertThatAWriteTimesOut();
    assertThat(redis.client().exists("key")).isFalse();
  }

  @Test
  void aLostReplyLeavesTheRequestDone() {
    proxy.loseReplies();

    assertThatAWriteTimesOut();
    await().until(() -> redis.client().exists("key"));
  }

  @Test
  void aStalledRequestLandsAfterItsSenderHasLeft() {
    proxy.stall();
    assertThatAWriteTimesOut();
    client.close();
    assertThat(redis.client().exists("key")).isFalse();

    proxy.heal();

    await().until(() -> redis.client().exists("key"));
  }

  @Test
  void aDelayAppliesInBothDirections() {
    proxy.delay(Duration.ofMillis(50));
    long start = System.nanoTime();

    client.ping();

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(99));
  }

  private void assertThatAWriteTimesOut() {
    client.getConnection().setSoTimeout(200);
    assertThatThrownBy(() -> client.set("key", "value"))
        .hasRootCauseInstanceOf(SocketTimeoutException.class);
  }
}
