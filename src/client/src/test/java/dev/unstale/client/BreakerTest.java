package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.protocol.RedisFailure;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BreakerTest {

  private final AtomicLong now = new AtomicLong();
  private final Breaker breaker = new Breaker("a server", new Ticker(now::get));

  @Test
  void opensOnlyAfterFailuresInARow() {
    fail(2);
    breaker.succeeded();
    fail(2);
    assertThat(breaker.isOpen()).isFalse();

    fail(1);

    assertThatThrownBy(breaker::admit).isInstanceOf(RedisFailure.class);
  }

  @Test
  void letsOneTrialThroughEachSecondAndClosesWhenItSucceeds() {
    fail(3);
    now.addAndGet(Duration.ofSeconds(1).toNanos());

    breaker.admit();
    assertThatThrownBy(breaker::admit).isInstanceOf(RedisFailure.class);

    breaker.succeeded();
    assertThat(breaker.isOpen()).isFalse();
  }

  private void fail(int times) {
    IntStream.range(0, times).forEach(i -> breaker.failed(new RedisFailure("timed out")));
  }
}
