package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

import dev.unstale.client.Fill;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call of a cached method, until it returns or its future completes.
 *
 * <p>Spring asks a cache for a value, runs the method, and then puts the result, or does not: the
 * method may throw, {@code unless} may veto, a second cache may have a hit. The cache is told of
 * none of these. So the call owns the leases that its misses took, and gives up whichever remain at
 * its end. It also judges whether the method can have seen anything but committed rows that are
 * newer than those leases, since only then may its result be cached.
 */
final class Call implements AutoCloseable {
  private static final ThreadLocal<@Nullable Call> CURRENT = new ThreadLocal<>();

  /** Until then a future that never completes keeps its place in the bulkhead. */
  private static final Duration LONGEST_ASYNC_LOAD = Duration.ofMinutes(1);

  private final @Nullable Call outer;
  private final Thread thread = Thread.currentThread();
  private final List<Fill<?>> fills = new ArrayList<>(0);
  private final List<Runnable> lastSteps = new ArrayList<>(0);
  private @Nullable Surroundings surroundings;
  private @Nullable Obstacle obstacle;
  private @Nullable CompletableFuture<?> pending;
  private boolean closed;

  private Call(@Nullable Call outer) {
    this.outer = outer;
  }

  static Call begin() {
    Call call = new Call(CURRENT.get());
    CURRENT.set(call);
    return call;
  }

  static Call current() {
    return requireNonNull(CURRENT.get());
  }

  /** What this thread's calls return may come from the transaction that is being rolled back. */
  static void sawRollback() {
    for (Call call = CURRENT.get(); call != null; call = call.outer) {
      call.obstacle = Obstacle.ROLLED_BACK;
    }
  }

  /** Takes charge of a miss, and returns what already rules out caching its value. */
  @Nullable Obstacle hold(Fill<?> fill) {
    fills.add(fill);
    surroundings = Surroundings.beforeLoad();
    return surroundings.obstacleBefore();
  }

  void atEnd(Runnable step) {
    lastSteps.add(step);
  }

  /** Passes on what the method returned. The transaction can be asked only now, on this thread. */
  <T extends @Nullable Object> T loaded(T result) {
    if (surroundings != null && obstacle == null) {
      obstacle = surroundings.obstacleAfter();
    }
    return result;
  }

  /** What rules out caching the result, asked on the thread that has it. */
  @Nullable Obstacle obstacle() {
    boolean elsewhere = !thread.equals(Thread.currentThread()) || closed;
    return obstacle == null && elsewhere ? Surroundings.beforeLoad().obstacleAfter() : obstacle;
  }

  /** Passes on what the caller gets. If that is a future, the call lasts until it completes. */
  <T extends @Nullable Object> T endsWith(T result) {
    pending = result instanceof CompletableFuture<?> future && !future.isDone() ? future : null;
    return result;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The caller has the future that matters.
  public void close() {
    CURRENT.set(outer);
    closed = true;
    if (pending == null) {
      fills.forEach(Fill::close);
      lastSteps.forEach(Runnable::run);
    } else {
      pending
          .copy()
          .orTimeout(LONGEST_ASYNC_LOAD.toMillis(), TimeUnit.MILLISECONDS)
          .whenComplete((value, failure) -> fills.forEach(Fill::close));
      pending.whenComplete((value, failure) -> lastSteps.forEach(Runnable::run));
    }
  }
}
