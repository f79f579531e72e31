package dev.unstale.protocol;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** A bounded set of connections to one server, opened on demand. */
final class NodePool implements AutoCloseable {
  /** A connection that was idle for longer is tried first: the server may have dropped it. */
  private static final long TRUSTED_IDLE_NANOS = Duration.ofSeconds(2).toNanos();

  private record Idle(NodeConnection connection, long sinceNanos) {}

  private final Endpoint endpoint;
  private final Function<Endpoint, NodeConnection> connect;
  private final Duration maxWait;
  private final Semaphore permits;
  private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  NodePool(
      Endpoint endpoint, Function<Endpoint, NodeConnection> connect, int size, Duration maxWait) {
    this.endpoint = endpoint;
    this.connect = connect;
    this.maxWait = maxWait;
    this.permits = new Semaphore(size);
  }

  /** Lends a connection to work that reads every reply that it asks for. */
  <T> T with(Function<NodeConnection, T> work) {
    NodeConnection connection = take();
    boolean reusable = false;
    try {
      T result = work.apply(connection);
      reusable = true;
      return result;
    } finally {
      giveBack(connection, reusable);
    }
  }

  NodeConnection take() {
    acquirePermit();
    try {
      Idle last = idle.pollFirst();
      return last != null && isAlive(last) ? last.connection() : connect.apply(endpoint);
    } catch (RuntimeException e) {
      permits.release();
      throw e;
    }
  }

  void giveBack(NodeConnection connection, boolean reusable) {
    if (reusable) {
      idle.addFirst(new Idle(connection, System.nanoTime()));
    } else {
      connection.close();
    }
    // What broke one connection has most likely broken the others.
    if (!reusable || closed) {
      closeIdle();
    }
    permits.release();
  }

  @Override
  public void close() {
    closed = true;
    closeIdle();
  }

  private void acquirePermit() {
    try {
      if (!permits.tryAcquire() && !permits.tryAcquire(maxWait.toNanos(), NANOSECONDS)) {
        throw new RedisFailure(
            "Every connection to Redis at %s stayed busy for %d ms"
                .formatted(endpoint, maxWait.toMillis()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RedisFailure("Interrupted while waiting for Redis at " + endpoint, e);
    }
  }

  private boolean isAlive(Idle candidate) {
    if (System.nanoTime() - candidate.sinceNanos() < TRUSTED_IDLE_NANOS) {
      return true;
    }
    try {
      candidate.connection().send("PING");
      candidate.connection().read();
      return true;
    } catch (RedisFailure e) {
      closeIdle();
      if (e.timedOut()) {
        throw e; // The caller's time is spent.
      }
      return false;
    }
  }

  private void closeIdle() {
    for (Idle next = idle.poll(); next != null; next = idle.poll()) {
      next.connection().close();
    }
  }
}
