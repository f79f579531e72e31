package dev.unstale.protocol;

import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;

/** The connections to one server, opened on demand and kept for the next use. */
final class Connections implements AutoCloseable {
  /** A connection that was idle for longer is tried first: the server may have dropped it. */
  private static final long TRUSTED_IDLE_NANOS = Duration.ofSeconds(2).toNanos();

  private record Idle(NodeConnection connection, long sinceNanos) {}

  private final Supplier<NodeConnection> connect;
  private final Deque<Idle> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  Connections(Supplier<NodeConnection> connect) {
    this.connect = connect;
  }

  NodeConnection take() {
    Idle last = idle.pollFirst();
    return last != null && isAlive(last) ? last.connection() : connect.get();
  }

  void giveBack(NodeConnection connection, boolean reusable) {
    if (reusable) {
      idle.addFirst(new Idle(connection, System.nanoTime()));
    } else {
      connection.close();
    }
    // What spoilt one connection has most likely spoilt the others.
    if (!reusable || closed) {
      closeIdle();
    }
  }

  @Override
  public void close() {
    closed = true;
    closeIdle();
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
