package dev.unstale.relay.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets SIGTERM and Ctrl-C end a long-running command in good order, with exit status 0. */
final class Shutdown {
  private static final long PATIENCE_SECONDS = 10;

  private Shutdown() {}

  /**
   * Runs the work on this thread. A signal calls {@code stop}, and waits for the work to return.
   */
  static void runUntilSignal(Runnable work, Runnable stop) {
    CountDownLatch returned = new CountDownLatch(1);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> onExit(stop, returned), "shutdown"));
    try {
      work.run();
    } finally {
      returned.countDown();
    }
  }

  /** Left to itself, the JVM reports a signal as a failure. */
  private static void onExit(Runnable stop, CountDownLatch returned) {
    if (returned.getCount() == 0) {
      return;
    }
    stop.run();
    try {
      Runtime.getRuntime().halt(returned.await(PATIENCE_SECONDS, TimeUnit.SECONDS) ? 0 : 1);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
