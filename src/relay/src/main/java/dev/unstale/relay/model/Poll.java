package dev.unstale.relay.model;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** How a command waits for a relay, which it can only watch. */
public final class Poll {

  private static final long MAX_PAUSE_MILLIS = 100;

  private Poll() {}

  /** Returns whether the condition came true in time. */
  public static boolean until(BooleanSupplier condition, Duration limit) {
    long start = System.nanoTime();
    long pauseMillis = 1;
    while (!condition.getAsBoolean()) {
      if (Duration.ofNanos(System.nanoTime() - start).compareTo(limit) >= 0) {
        return false;
      }
      pause(Duration.ofMillis(pauseMillis));
      pauseMillis = Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS);
    }
    return true;
  }

  /** Sleeps. An interrupt ends the command. */
  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }
}
