package dev.unstale.relay.daemon;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frees the outbox's space in the background. A failure here must not stop any row. */
final class Pruner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Pruner.class);
  private static final long EVERY_MILLIS = 1000;

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Relay.daemonThreads("pruner"));
  private final BooleanSupplier pruneSome;
  private boolean failing;

  Pruner(BooleanSupplier pruneSome) {
    this.pruneSome = pruneSome;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  void start() {
    thread.scheduleWithFixedDelay(this::prune, EVERY_MILLIS, EVERY_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  private void prune() {
    try {
      boolean more = true;
      while (more && !thread.isShutdown()) {
        more = pruneSome.getAsBoolean();
      }
      failing = false;
    } catch (RuntimeException | OutOfMemoryError e) {
      if (!failing) {
        LOG.warn("Cannot tend the outbox's history for now. {}", e.getMessage());
      }
      failing = true;
    }
  }
}
