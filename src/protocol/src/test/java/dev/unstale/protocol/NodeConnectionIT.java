package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.PrivateCa;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NodeConnectionIT {
  private static final List<byte[]> HUGE_SET = List.of(new byte[1], new byte[32 << 20]);

  @AutoClose
  private static final RedisServer REDIS =
      RedisServer.start("user limited on >p+w@d ~ok:* +get +select");

  @AfterEach
  void thaw() {
    REDIS.resume();
  }

  @Test
  void anErrorInAPipelineIsOneReplyAmongTheOthers() {
    try (NodeConnection connection = Deployments.connect(REDIS.url())) {
      connection.send("SET", "é", "ü");
      connection.send("INCR", "é");
      connection.send("GET", "missing");
      connection.send("EVAL", "return {1, {redis.error_reply('MINE no')}}", "0");
      connection.send("GET", "é");
      assertThat(Replies.text(connection.read())).isEqualTo("OK");
      assertThat(((ReplyError) connection.read()).code()).isEqualTo("ERR");
      assertThat(connection.read()).isNull();
      assertThat(connection.read()).isEqualTo(List.of(1L, List.of(new ReplyError("MINE no"))));
      assertThat(Replies.text(connection.read())).isEqualTo("ü");
    }
  }

  @Test
  void logsInAsAUserAndSelectsTheDatabase() {
    try (Jedis admin = REDIS.connect();
        NodeConnection connection =
            Deployments.connect("redis://limited:p+w@d@" + REDIS.address() + "/3")) {
      admin.select(3);
      admin.set("ok:1", "three");
      assertThat(Replies.text(connection.call("GET", "ok:1"))).isEqualTo("three");
      assertThatThrownBy(() -> connection.call("GET", "other"))
          .isInstanceOfSatisfying(
              RedisFailure.class, e -> assertThat(e.reply().code()).isEqualTo("NOPERM"));
    }
  }

  @Test
  void explainsAFailedLogin() {
    assertThatThrownBy(() -> Deployments.connect("redis://limited:secret@" + REDIS.address()))
        .hasMessageContainingAll(REDIS.address(), "WRONGPASS")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> Deployments.connect(REDIS.url() + "/99"))
        .hasMessageContaining("SELECT");
    try (RedisServer guarded = RedisServer.start()) {
      guarded.client().configSet("requirepass", "secret");
      assertThatThrownBy(() -> Deployments.connect(guarded.url()))
          .hasMessageContaining("Give a password");
    }
  }

  @Test
  void explainsThatRedisHasTooManyClients() {
    try (RedisServer crowded = RedisServer.start()) {
      crowded.client().configSet("maxclients", "1");
      assertThatThrownBy(() -> Deployments.connect(crowded.url()))
          .hasMessageContaining("max number of clients");
    }
  }

  @Test
  void takesAServerWithoutHelloOnTrustAndNeverRepeatsArguments() {
    try (RedisServer proxyLike = RedisServer.start("rename-command HELLO hi");
        NodeConnection connection = Deployments.connect(proxyLike.url())) {
      assertThatThrownBy(() -> connection.call("NOSUCH", "secret"))
          .hasMessageContaining("unknown command")
          .hasMessageNotContaining("secret");
    }
  }

  @Test
  void aReadThatTimesOutClosesTheConnectionSoNoLateReplyIsMisread() {
    try (NodeConnection connection = Deployments.connect(REDIS.url())) {
      connection.readTimeout(Deployments.HASTY);
      REDIS.pause();
      assertThatThrownBy(() -> connection.call("ECHO", "first"))
          .hasMessageContainingAll(REDIS.address(), "timed out");
      REDIS.resume();
      assertThatThrownBy(() -> connection.call("ECHO", "second")).isInstanceOf(RedisFailure.class);
    }
  }

  @Test
  void aWriteToAFrozenServerTimesOut() {
    try (NodeConnection connection =
        Deployments.connect(Deployments.at(REDIS.url(), Duration.ofSeconds(1)))) {
      REDIS.pause();
      assertThatThrownBy(() -> connection.send("SET", HUGE_SET))
          .hasMessageContaining("Write timed out");
    }
  }

  @Test
  void speaksTlsOnlyToATrustedServerAndCanAbortABlockedWrite() {
    PrivateCa ca = PrivateCa.create();
    try (RedisServer server = RedisServer.startTls(ca);
        NodeConnection connection = connectTrusting(ca, server)) {
      assertThat(Replies.text(connection.call("PING"))).isEqualTo("PONG");
      assertThatThrownBy(() -> Deployments.connect(server.url()))
          .hasMessageContaining("TLS handshake failed");
      assertThatThrownBy(() -> Deployments.connect("redis://" + server.address()))
          .hasMessageContaining("rediss://");

      server.pause();
      CompletableFuture<Void> write =
          CompletableFuture.runAsync(() -> connection.send("SET", HUGE_SET));
      await().during(Deployments.HASTY).until(() -> !write.isDone());
      connection.abort();
      assertThatThrownBy(write::join)
          .hasCauseInstanceOf(RedisFailure.class)
          .hasMessageNotContaining("timed out");
    }
  }

  @Test
  void refusesACertificateForAnotherHost() {
    PrivateCa ca = PrivateCa.createForAnotherHost();
    try (RedisServer server = RedisServer.startTls(ca)) {
      assertThatThrownBy(() -> connectTrusting(ca, server))
          .hasMessageContaining("subject alternative name");
    }
  }

  private static NodeConnection connectTrusting(PrivateCa ca, RedisServer server) {
    return Deployments.connect(
        new RedisDeployment(
            RedisUrl.parse(server.url()),
            ca.certificate(),
            Deployments.PATIENT,
            Deployments.PATIENT));
  }
}
