package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.Ports;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.Collections;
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
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()))) {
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
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()))) {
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
    ExecutorService threads = Executors.newFixedThreadPool(32);
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()))) {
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
          .isLessThanOrEqualTo(before + 8);
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aCrowdAtASilentServerFailsInTimeAndWhatItGaveUpIsNeverSent() {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (FaultProxy proxy = FaultProxy.to(redis.port());
        RedisRouter router =
            new RedisRouter(Deployments.at(proxy.redisUrl(), Duration.ofMillis(500)))) {
      proxy.stall();
      // Each fills a pipeline, so all but the first few wait in the queue.
      List<CompletableFuture<String>> failures =
          IntStream.range(0, 64)
              .mapToObj(
                  n ->
                      CompletableFuture.runAsync(
                              () ->
                                  router.pipeline(
                                      "n", Collections.nCopies(300, Command.of("INCR", "n"))),
                              threads)
                          .handle((none, failure) -> failure.getCause().getMessage()))
              .toList();

      assertThat(failures)
          .allSatisfy(failure -> assertThat(failure).succeedsWithin(Deployments.PATIENT));
      assertThat(failures.stream().map(CompletableFuture::join))
          .anyMatch(message -> message.contains("stayed busy"));
      proxy.heal();
      await()
          .atMost(Deployments.PATIENT)
          .ignoreExceptions()
          .until(() -> router.call("n", PING) != null);
      assertThat(redis.client().exists("n")).isFalse();
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void leavesAPrimaryThatWasDemotedBehindOneAddress() {
    Command write = Command.of("SET", "k", "v");
    try (RedisServer next = RedisServer.start();
        FaultProxy address = FaultProxy.to(redis.port());
        RedisRouter router = new RedisRouter(Deployments.at(address.redisUrl()))) {
      router.call("k", PING);
      redis.client().replicaof(Ports.HOST, next.port());
      address.retarget(next.port());

      assertThatThrownBy(() -> router.call("k", write)).hasMessageContaining("READONLY");
      assertThat(Replies.text(router.call("k", write))).isEqualTo("OK");
    }
  }

  @Test
  void aCommandWhoseReplyIsLostIsNotSentAgain() {
    try (FaultProxy proxy = FaultProxy.to(redis.port());
        RedisRouter router =
            new RedisRouter(Deployments.at(proxy.redisUrl(), Duration.ofSeconds(1)))) {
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
    try (RedisRouter router = new RedisRouter(Deployments.at(redis.url()))) {
      redis.client().configSet("timeout", "2");
      router.call("k", PING);
      await().atMost(Deployments.PATIENT).until(() -> redis.info("connected_clients").equals("1"));
      assertThat(Replies.text(router.call("k", PING))).isEqualTo("PONG");
    }
  }

  @Test
  void closingEndsEveryConnection() {
    RedisRouter router = new RedisRouter(Deployments.at(redis.url()));
    router.call("k", PING);
    router.close();
    await().atMost(Deployments.PATIENT).until(() -> redis.info("connected_clients").equals("1"));
    assertThatThrownBy(() -> router.call("k", PING)).hasMessageContaining("closed");
  }
}
