package dev.unstale.relay.model;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** When to try a refused key again: after about a second, then twice as long each time. */
public record Backoff(int maxAttempts) {
  private static final long FIRST_MILLIS = 1000;
  private static final int MOST_DOUBLINGS = 9;

  /** The wait after this many attempts, give or take a quarter; none once they are used up. */
  public Optional<Duration> after(int attempts) {
    if (attempts >= maxAttempts) {
      return Optional.empty();
    }
    long millis = FIRST_MILLIS << Math.min(attempts - 1, MOST_DOUBLINGS);
    return Optional.of(
        Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis * 3 / 4, millis * 5 / 4)));
  }
}
