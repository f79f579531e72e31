package dev.unstale.chaos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;

/** Waits that end with an exception when their thread is interrupted. */
final class Waiting {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private Waiting() {}

  /** A condition that throws does not hold yet, since any server may be down. */
  static void until(String what, Callable<Boolean> condition) {
    await(what)
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .ignoreExceptions()
        .until(condition);
  }

  static void sleep(Duration duration) {
    try {
      NANOSECONDS.sleep(duration.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
