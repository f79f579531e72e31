package dev.unstale.relay.daemon;

import dev.unstale.relay.postgres.History;
import dev.unstale.relay.postgres.TableWatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notes milestones, prunes the outbox and watches tracked tables in the background. A failure here
 * stops no row.
 */
final class Historian implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Historian.class);
  private static final long EVERY_MILLIS = 1000;

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Relay.daemonThreads("historian"));
  private final History history;
  private final TableWatch watch;
  private final BooleanSupplier leading;
  private boolean failing;

  Historian(History history, TableWatch watch, BooleanSupplier leading) {
    this.history = history;
    this.watch = watch;
    this.leading = leading;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  void start() {
    thread.scheduleWithFixedDelay(this::tend, EVERY_MILLIS, EVERY_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  /** A backlog grows just when nobody leads, so every relay notes the milestones that cut it up. */
  private void tend() {
    try {
      do {
        history.addMilestone();
        if (leading.getAsBoolean()) {
          watch.lookIfDue();
        }
      } while (leading.getAsBoolean() && history.pruneSome() && !thread.isShutdown());
      failing = false;
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!failing) {
        LOG.warn("Cannot prune the outbox or watch tracked tables for now. {}", e.getMessage());
      }
      failing = true;
    }
  }
}
