package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RedisRouterIT {
  private static final Command PING = Command.of("PING");

  @AutoClose private final RedisServer redis = RedisServer.start();

  @Test
  void isBuiltWhileRedisIsDownAndWorksOnceItIsUp() {
    redis.kill();
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()), 1)) {
      assertThatThrownBy(() -> router.call("k", PING)).hasMessageContaining(redis.address());
      redis.restart();
      assertThat(Replies.text(router.call("k", PING))).isEqualTo("PONG");
    }
  }

  @Test
  void runsAScriptExactlyOnceWhetherOrNotRedisKnowsIt() {
    Command increment =
        Command.script(
            new Script("return redis.call('INCRBY', KEYS[1], ARGV[1])"), List.of("n"), 2);
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()), 1)) {
      assertThat(router.call("n", increment)).isEqualTo(2L);
      assertThat(router.call("n", increment)).isEqualTo(4L);
      assertThat(redis.client().info("commandstats")).contains("cmdstat_eval:calls=1,");
      redis.client().scriptFlush();
      assertThat(router.pipeline("n", List.of(increment, Command.of("EXISTS", "n"), increment)))
          .containsExactly(6L, 1L, 8L);
    }
  }

  @Test
  void manyThreadsShareFewConnectionsAndGetTheirOwnReplies() {
    long before = Long.parseLong(redis.info("total_connections_received"));
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()), 2)) {
      List<String> sent = IntStream.range(0, 2000).mapToObj(Integer::toString).toList();
      List<CompletableFuture<Object>> echoes =
          sent.stream()
              .map(
                  text ->
                      CompletableFuture.supplyAsync(
                          () -> router.call("k", Command.of("ECHO", text)), threads))
              .toList();
      assertThat(echoes.stream().map(echo -> Replies.text(echo.join()))).isEqualTo(sent);
      assertThat(Long.parseLong(redis.info("total_connections_received")))
          .isLessThanOrEqualTo(before + 2);
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aCommandWhoseReplyIsLostIsNotSentAgain() {
    try (FaultProxy proxy = FaultProxy.to(redis.port());
        RedisRouter router =
            new RedisRouter(Deployments.at(proxy.redisUrl(), Duration.ofSeconds(1)), 1)) {
      router.call("n", PING);
      proxy.loseReplies();
      assertThatThrownBy(() -> router.call("n", Command.of("INCR", "n")))
          .isInstanceOf(RedisFailure.class);
      proxy.heal();
      assertThat(Replies.text(router.call("n", Command.of("GET", "n")))).isEqualTo("1");
    }
  }

  @Test
  void replacesAConnectionThatRedisClosedForIdleness() {
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()), 1)) {
      redis.client().configSet("timeout", "2");
      router.call("k", PING);
      await().atMost(Deployments.PATIENT).until(() -> redis.info("connected_clients").equals("1"));
      assertThat(Replies.text(router.call("k", PING))).isEqualTo("PONG");
    }
  }

  @Test
  void closingEndsEveryConnection() {
    RedisRouter router = new RedisRouter(Deployments.at(redis.url()), 1);
    router.call("k", PING);
    router.close();
    await().atMost(Deployments.PATIENT).until(() -> redis.info("connected_clients").equals("1"));
    assertThatThrownBy(() -> router.call("k", PING)).hasMessageContaining("closed");
  }
}
