package dev.unstale.bench.client;

import dev.unstale.testkit.Ports;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One process's view of a read-through cache, in some library. */
interface Instance extends AutoCloseable {

  /** The time to live of every entry; longer than any measurement. */
  Duration TTL = Duration.ofMinutes(10);

  int L1_ENTRIES = 10_000;

  /**
   * What an instance is made of.
   *
   * @param name the cache's, which instances share
   * @param outbox where Unstale writes evictions; the other libraries go straight to Redis
   */
  record Setup(
      int redisPort,
      String name,
      boolean l1,
      Function<Long, String> loader,
      @Nullable TestDatabase outbox) {

    String redisUrl() {
      return "redis://" + Ports.HOST + ":" + redisPort;
    }
  }

  @Nullable String get(Long key);

  /** Evicts in the library's usual way, and returns once Redis has lost the key. */
  void evict(Long key);

  @Override
  void close();
}
