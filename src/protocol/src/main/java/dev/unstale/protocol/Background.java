package dev.unstale.protocol;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of discovery and shared trips. Their waits all have limits, and idle ones end. */
final class Background {
  static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> {
            // It inherits no thread-local value, which could be one request's user or tenant.
            Thread thread = new Thread(null, task, "unstale-redis", 0, false);
            thread.setDaemon(true);
            return thread;
          });

  private Background() {}
}
