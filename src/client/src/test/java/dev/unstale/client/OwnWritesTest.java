package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.RedisUrl;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class OwnWritesTest {

  private static final Duration MAX_STALENESS = Duration.ofSeconds(10);

  @Test
  void theLaterOfTwoCloseWritesIsRememberedForAllOfMaxStaleness() {
    AtomicLong now = new AtomicLong();
    // Nothing is deleted, so this router never connects.
    RedisUrl url = RedisUrl.parse("redis://localhost");
    try (RedisRouter router =
        new RedisRouter(new RedisDeployment(url, null, MAX_STALENESS, MAX_STALENESS))) {
      OwnWrites writes =
          Shared.wire(router, new RedisKeys("default", ""), MAX_STALENESS, new Ticker(now::get))
              .ownWrites();
      List<Change> change = List.of(new Change("price:1", false));
      writes.evict(change);
      long between = now.addAndGet(Duration.ofMillis(800).toNanos());
      now.addAndGet(Duration.ofMillis(100).toNanos());
      writes.evict(change);

      now.set(between + MAX_STALENESS.toNanos());

      assertThat(writes.isOlder(new Address<>(1, "price:1", List.of()), between, now.get()))
          .isTrue();
    }
  }
}
