package dev.unstale.client;

import static dev.unstale.client.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SentinelIT extends TopologyContract {

  private static RedisSentinel group;
  private static Stack stack;

  @BeforeAll
  static void start() {
    group = RedisSentinel.start();
    stack = new Stack(group.url());
  }

  @AfterAll
  static void stop() {
    stack.close();
    group.close();
  }

  @Override
  Stack stack() {
    return stack;
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aFailoverThatUndoesAnEvictionEndsWithTheNewValue() {
    UnstaleCache<Long, String> cache = tagged(unstale).build(source);
    stack.commit(name, 1, "old");
    cache.get(1L);
    RedisServer replica = group.replica();
    replica.awaitCaughtUp(group.primary());
    replica.cutOff();
    stack.commit(name, 1, "new", Eviction.KEY.sql(name));
    Stack.awaitPromise(unstale);
    assertThat(replica.client().get(clients.key(1))).endsWith("old");

    group.failover();

    eventually(
        () -> {
          assertThat(cache.get(1L)).contains("new");
          assertThat(String.valueOf(replica.client().get(clients.key(1)))).endsWith("new");
        });
  }
}
