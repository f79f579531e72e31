package dev.unstale.client;

import dev.unstale.protocol.RedisFailure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps reads away from a server that fails again and again, but for one trial a second. */
final class Breaker {

  private static final Logger LOG = LoggerFactory.getLogger(Breaker.class);
  private static final int FAILURES_TO_OPEN = 3;
  private static final long PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

  private final String server;
  private final Ticker ticker;
  private final AtomicInteger failures = new AtomicInteger();
  private final AtomicLong nextTrialAt = new AtomicLong();

  Breaker(String server, Ticker ticker) {
    this.server = server;
    this.ticker = ticker;
  }

  boolean isOpen() {
    return failures.get() >= FAILURES_TO_OPEN;
  }

  /** Throws unless the server may be called. */
  void admit() {
    if (isOpen()) {
      long now = ticker.now();
      long due = nextTrialAt.get();
      if (now < due || !nextTrialAt.compareAndSet(due, now + PAUSE_NANOS)) {
        throw refusal();
      }
    }
  }

  /**
   * Throws unless all these servers may be called. No trial is spent until all are due, or breakers
   * that fall due at different times would keep each other open for good.
   */
  static void admitAll(List<Breaker> breakers) {
    for (Breaker breaker : breakers) {
      if (breaker.isOpen() && breaker.ticker.now() < breaker.nextTrialAt.get()) {
        throw breaker.refusal();
      }
    }
    breakers.forEach(Breaker::admit);
  }

  void succeeded() {
    if (failures.get() > 0 && failures.getAndSet(0) >= FAILURES_TO_OPEN) {
      LOG.info("Redis at {} answers again.", server);
    }
  }

  void failed(RuntimeException cause) {
    nextTrialAt.set(ticker.now() + PAUSE_NANOS);
    int before = failures.getAndUpdate(count -> Math.min(count + 1, FAILURES_TO_OPEN));
    if (before == FAILURES_TO_OPEN - 1) {
      LOG.warn("Redis at {} fails ({}). Reads go to the loaders.", server, cause.getMessage());
    }
  }

  private RedisFailure refusal() {
    return new RedisFailure("The breaker for Redis at " + server + " is open");
  }
}
