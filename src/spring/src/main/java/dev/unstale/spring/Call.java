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

  /** The method's body, or a loader. */
  @FunctionalInterface
  interface Body<T extends @Nullable Object, E extends Exception> {
    T run() throws E;
  }

  private final @Nullable Call outer;
  private final Thread thread = Thread.currentThread();
  private final List<Fill<?>> fills = new ArrayList<>(0);
  private final List<Runnable> lastSteps = new ArrayList<>(0);
  private final List<Runnable> failureSteps = new ArrayList<>(0);

  /** Set while the method runs for a result that is to be cached. */
  private @Nullable InnerResults innerResults;

  /** The method's own future, from which Spring derives the caller's. */
  private @Nullable CompletableFuture<?> work;

  private @Nullable Obstacle obstacle;
  private @Nullable CompletableFuture<?> outcome;
  private boolean hasCommitted;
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

  /** Null unless this thread is inside a method whose result is to be cached. */
  static @Nullable InnerResults enclosingLoad() {
    Call call = CURRENT.get();
    while (call != null && call.innerResults == null) {
      call = call.outer;
    }
    return call == null ? null : call.innerResults;
  }

  /** What this thread's calls return may come from the transaction that was rolled back. */
  static void sawRollback() {
    for (Call call = CURRENT.get(); call != null; call = call.outer) {
      call.obstacle = Obstacle.ROLLED_BACK;
    }
    sawChange();
  }

  static void sawCommit() {
    for (Call call = CURRENT.get(); call != null; call = call.outer) {
      call.hasCommitted = true;
    }
  }

  /** What this thread's calls have read so far may no longer be so. */
  static void sawChange() {
    for (Call call = CURRENT.get(); call != null; call = call.outer) {
      if (call.innerResults != null) {
        call.innerResults.clear();
      }
    }
  }

  /** Whether the method has run a transaction of its own, which no later rollback undoes. */
  boolean hasCommitted() {
    return hasCommitted;
  }

  void hold(Fill<?> fill) {
    fills.add(fill);
  }

  void atEnd(Runnable step) {
    lastSteps.add(step);
  }

  /** For when the method throws, or its future fails. */
  void onFailure(Runnable step) {
    failureSteps.add(step);
  }

  <T extends @Nullable Object, E extends Exception> T run(Body<T, E> body) throws E {
    try {
      T result = fills.isEmpty() ? body.run() : load(body);
      work = result instanceof CompletableFuture<?> future ? future : null;
      return result;
    } catch (RuntimeException | Error e) {
      failureSteps.forEach(Runnable::run);
      throw e;
    }
  }

  /** What rules out caching the result, asked on the thread that has it. */
  @Nullable Obstacle obstacle() {
    boolean elsewhere = !thread.equals(Thread.currentThread()) || closed;
    return obstacle == null && elsewhere ? Surroundings.beforeLoad().obstacleAfter() : obstacle;
  }

  /** Passes on what the caller gets. If that is a future, the call lasts until it completes. */
  <T extends @Nullable Object> T endsWith(T result) {
    outcome = result instanceof CompletableFuture<?> future ? future : null;
    return result;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The caller has the future that matters.
  public void close() {
    CURRENT.set(outer);
    closed = true;
    if (outcome == null || outcome.isDone()) {
      end(outcome != null && outcome.isCompletedExceptionally());
      return;
    }
    outcome.whenComplete((value, failure) -> end(failure != null));
    if (!fills.isEmpty()) {
      outcome
          .copy()
          .orTimeout(LONGEST_ASYNC_LOAD.toMillis(), TimeUnit.MILLISECONDS)
          .whenComplete((value, failure) -> fills.forEach(Fill::close));
    }
  }

  /** The transaction can be asked only here, on the method's thread and as soon as it returns. */
  private <T extends @Nullable Object, E extends Exception> T load(Body<T, E> body) throws E {
    Surroundings surroundings = Surroundings.beforeLoad();
    obstacle = surroundings.obstacleBefore();
    if (obstacle != null) {
      // Nobody should wait for a load whose result they will not get.
      fills.forEach(Fill::close);
      return body.run();
    }
    innerResults = new InnerResults();
    try {
      T result = body.run();
      obstacle = obstacle == null ? surroundings.obstacleAfter() : obstacle;
      return result;
    } finally {
      innerResults = null;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller has stopped waiting.
  private void end(boolean futureFailed) {
    boolean abandoned = futureFailed && work != null && !work.isDone();
    fills.forEach(Fill::close);
    if (futureFailed) {
      failureSteps.forEach(Runnable::run);
    }
    lastSteps.forEach(Runnable::run);
    if (abandoned) {
      // A cancel or timeout removes Spring's eviction, but does not stop the change.
      requireNonNull(work).whenComplete((value, failure) -> end(true));
    }
  }
}
