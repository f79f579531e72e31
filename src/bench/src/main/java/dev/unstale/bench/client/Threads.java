package dev.unstale.bench.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Runs work beside a scenario, on threads that a hung library cannot keep the JVM alive with. */
final class Threads {
  private Threads() {}

  static <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(
        work,
        task -> {
          Thread thread = new Thread(task);
          thread.setDaemon(true);
          thread.start();
        });
  }

  /** Whether the work ended, well or not, within the limit. */
  static boolean ends(CompletableFuture<?> work, Duration limit) {
    return work.handle((result, failure) -> true)
        .completeOnTimeout(false, limit.toNanos(), TimeUnit.NANOSECONDS)
        .join();
  }

  static void pause(Duration time) {
    ends(new CompletableFuture<>(), time);
  }
}
