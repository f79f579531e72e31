package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import org.junit.jupiter.api.Test;

class DirectEvictionIT {

  /** The relay goes on vouching for L1 and knows of no change, so only the command can drop it. */
  @Test
  void anOperatorsDirectEvictionReachesL1() {
    try (RedisServer redis = RedisServer.start();
        Stack stack = new Stack(redis.url());
        Unstale unstale = Unstale.connect(redis.url())) {
      UnstaleCache<Long, String> items =
          unstale.cache("item", Codec.utf8()).build(stack.source("item"));
      stack.commit("item", 1, "old");
      Stack.awaitPromise(unstale);
      assertThat(items.get(1L)).contains("old");
      stack.commit("item", 1, "new");
      assertThat(items.get(1L)).contains("old");

      RelayProcess.command("evict", "item:1", "--direct", "--redis-url", redis.url()).orThrow();
      Stack.awaitPromise(unstale);

      assertThat(items.get(1L)).contains("new");
    }
  }
}
