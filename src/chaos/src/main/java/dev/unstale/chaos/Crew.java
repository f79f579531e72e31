package dev.unstale.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Threads that each repeat a step. If one of them throws, all stop and the run fails. */
final class Crew implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<Void>> loops = new ArrayList<>();
  private volatile boolean stopping;

  void repeat(Runnable step) {
    loops.add(CompletableFuture.runAsync(() -> loop(step), threads));
  }

  boolean isStopping() {
    return stopping;
  }

  /** Lets each thread end its step, and throws what any of them threw. */
  void finish() {
    stopping = true;
    CompletableFuture.allOf(loops.toArray(CompletableFuture<?>[]::new)).join();
  }

  @Override
  public void close() {
    stopping = true;
    threads.shutdownNow();
  }

  private void loop(Runnable step) {
    try {
      while (!stopping) {
        step.run();
      }
    } finally {
      stopping = true;
    }
  }
}
