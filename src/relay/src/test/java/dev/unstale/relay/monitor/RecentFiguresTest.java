package dev.unstale.relay.monitor;

import static dev.unstale.relay.monitor.MonitorTest.FIGURES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.unstale.relay.model.TargetFigures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecentFiguresTest {
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicInteger queries = new AtomicInteger();
  private volatile CompletableFuture<TargetFigures> reply =
      CompletableFuture.completedFuture(FIGURES);
  private final RecentFigures<TargetFigures> figures =
      new RecentFigures<>(
          () -> {
            queries.incrementAndGet();
            return reply.get();
          },
          nanos::get);

  @BeforeEach
  void answerOnce() {
    await().until(() -> figures.get().isPresent());
  }

  @AfterEach
  void endTheQuery() {
    reply.cancel(true);
  }

  @Test
  void scrapesCloseTogetherShareAQuery() {
    assertThat(figures.get()).contains(FIGURES);
    assertThat(queries).hasValue(1);
  }

  @Test
  void aSlowQueryIsNotDoubledAndTheLastAnswerServesForAWhile() {
    reply = new CompletableFuture<>();
    pass(RecentFigures.PATIENCE);
    assertThat(figures.get()).contains(FIGURES);

    pass(RecentFigures.MAX_AGE);
    assertThat(figures.get()).isEmpty();
    await().untilAsserted(() -> assertThat(queries).hasValue(2));
  }

  @Test
  void aFailureHidesTheLastAnswerUntilTheNextSuccess() {
    reply = CompletableFuture.failedFuture(new IllegalStateException("away"));
    pass(RecentFigures.PATIENCE);
    await().until(() -> figures.get().isEmpty());

    reply = CompletableFuture.completedFuture(FIGURES);
    pass(RecentFigures.PATIENCE);
    await().until(() -> figures.get().isPresent());
  }

  private void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }
}
