package dev.unstale.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One search for a key's value, which other threads of the process wait for and share. */
final class Flight<V> {

  private final Thread leader = Thread.currentThread();
  private final AtomicBoolean seconded = new AtomicBoolean();
  private final CountDownLatch landed = new CountDownLatch(1);
  private final AtomicReference<@Nullable Supplier<Optional<V>>> outcome = new AtomicReference<>();

  boolean isLedByThisThread() {
    return leader.equals(Thread.currentThread());
  }

  /** True for the one waiter who may run a second search beside a leader that seems to hang. */
  boolean second() {
    return seconded.compareAndSet(false, true);
  }

  /** Ends the flight. The outcome returns or throws; null leaves the waiters to themselves. */
  void land(@Nullable Supplier<Optional<V>> result) {
    outcome.compareAndSet(null, result);
    landed.countDown();
  }

  /** Whether the flight ended in time. */
  boolean await(Duration limit) throws InterruptedException {
    return landed.await(limit.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Nullable Supplier<Optional<V>> outcome() {
    return outcome.get();
  }
}
