package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Shards;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Does a term's chores on other threads, so that they never delay a row. The first that fails ends
 * the term.
 */
final class Keeper implements AutoCloseable {
  private static final long CHECKPOINT_MILLIS = 250;
  private static final int IDLE_TICKS_PER_CHECKPOINT = 3;
  private static final long REQUEUE_MILLIS = 250;
  private static final long TOPOLOGY_MILLIS = 500;

  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(3, Relay.daemonThreads("keeper"));
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private final AtomicBoolean worked = new AtomicBoolean();
  private int idleTicks;

  void start(Term term, Shards shards) {
    every(CHECKPOINT_MILLIS, () -> checkpoint(term));
    every(REQUEUE_MILLIS, term::requeueDue);
    every(TOPOLOGY_MILLIS, shards::checkTopology);
  }

  /** Called after each step. Throws what a chore threw. */
  void check(Term.Step step) {
    if (step != Term.Step.IDLE) {
      worked.set(true);
    }
    RuntimeException thrown = failure.get();
    if (thrown != null) {
      throw thrown;
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  /** With nothing new to save, only the lease needs renewing, and that less often. */
  private void checkpoint(Term term) {
    if (worked.getAndSet(false) || ++idleTicks >= IDLE_TICKS_PER_CHECKPOINT) {
      idleTicks = 0;
      term.checkpoint();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Failures are kept in a field.
  private void every(long millis, Runnable chore) {
    threads.scheduleWithFixedDelay(
        () -> {
          try {
            chore.run();
          } catch (RuntimeException e) {
            failure.compareAndSet(null, e);
          } catch (Error e) {
            failure.compareAndSet(null, new IllegalStateException("A chore died of " + e, e));
          }
        },
        millis,
        millis,
        TimeUnit.MILLISECONDS);
  }
}
