package dev.unstale.protocol;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads of discovery. Its tasks all end at a timeout, and idle threads end by themselves. */
final class Background {
  static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> {
            Thread thread = new Thread(task, "unstale-discovery");
            thread.setDaemon(true);
            return thread;
          });

  private Background() {}
}
