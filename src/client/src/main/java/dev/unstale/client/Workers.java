package dev.unstale.client;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that refresh and sample. Such work is optional, so too much of it is dropped. */
final class Workers {

  private static final int THREADS = 8;
  private static final int MAX_QUEUED = 4_096;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(MAX_QUEUED),
          task -> daemon("unstale-refresh", task));

  Workers() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** It inherits no thread-local value, which could be one request's user or tenant. */
  static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  /** Whether the task was accepted. */
  boolean offer(Runnable task) {
    try {
      pool.execute(task);
      return true;
    } catch (RejectedExecutionException fullOrClosed) {
      return false;
    }
  }

  void close() {
    pool.shutdownNow();
  }
}
