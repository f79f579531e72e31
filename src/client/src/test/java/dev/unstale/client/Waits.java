package dev.unstale.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waiting on conditions and on other threads, with limits that only a failure reaches. */
final class Waits {

  static final Duration LONG = Duration.ofSeconds(30);

  private Waits() {}

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(LONG)
        .untilAsserted(assertion);
  }

  /** Checks that an assertion holds again and again for some time. */
  static void throughout(Duration time, Runnable assertion) {
    long end = System.nanoTime() + time.toNanos();
    do {
      assertion.run();
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    } while (System.nanoTime() < end);
  }

  static <T> CompletableFuture<T> async(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> Workers.daemon("test", task).start())
        .orTimeout(LONG.toSeconds(), TimeUnit.SECONDS);
  }
}
