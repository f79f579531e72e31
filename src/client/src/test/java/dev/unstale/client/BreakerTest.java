package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.protocol.RedisFailure;
import java.time.Duration;
import java.util.List;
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

  @Test
  void aTripThatOneBreakerRefusesSpendsNoTrialOfAnother() {
    Breaker later = new Breaker("another server", new Ticker(now::get));
    long halfPause = Duration.ofMillis(500).toNanos();
    fail(3);
    now.addAndGet(halfPause);
    IntStream.range(0, 3).forEach(i -> later.failed(new RedisFailure("timed out")));
    List<Breaker> both = List.of(breaker, later);

    now.addAndGet(halfPause);
    assertThatThrownBy(() -> Breaker.admitAll(both)).hasMessageContaining("another server");
    now.addAndGet(halfPause);
    Breaker.admitAll(both);

    both.forEach(each -> assertThatThrownBy(each::admit).isInstanceOf(RedisFailure.class));
  }

  private void fail(int times) {
    IntStream.range(0, times).forEach(i -> breaker.failed(new RedisFailure("timed out")));
  }
}
