package dev.unstale.protocol;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries commands to one server from any number of threads. A few callers at a time use
 * connections themselves, which is quickest; a crowd goes through the {@link SharedTrips}.
 */
final class NodePool implements AutoCloseable {
  private static final int OWN_CONNECTIONS = 4;

  private final Connections connections;
  private final SharedTrips shared;
  private final Semaphore places = new Semaphore(OWN_CONNECTIONS);

  NodePool(Endpoint endpoint, Function<Endpoint, NodeConnection> connect, Duration maxWait) {
    this.connections = new Connections(() -> connect.apply(endpoint));
    this.shared = new SharedTrips(endpoint, connections, maxWait);
  }

  List<@Nullable Object> call(List<Command> commands) {
    try (Exchange exchange = start(commands)) {
      return exchange.receive();
    }
  }

  /** Never waits for another caller, so a thread may start exchanges with servers in any order. */
  Exchange start(List<Command> commands) {
    // Callers that passed a crowd by would take the CPU that its far cheaper trips need.
    if (shared.isBusy() || !places.tryAcquire()) {
      return shared.join(commands);
    }
    Own own = new Own();
    try {
      own.pipeline = new Pipeline(connections, commands);
      own.pipeline.send();
      return own;
    } catch (RuntimeException | Error e) {
      own.close();
      throw e;
    }
  }

  @Override
  public void close() {
    connections.close();
  }

  private final class Own implements Exchange {
    private @Nullable Pipeline pipeline;

    @Override
    public List<@Nullable Object> receive() {
      return Objects.requireNonNull(pipeline).receive();
    }

    @Override
    public void close() {
      if (pipeline != null) {
        pipeline.close();
      }
      places.release();
    }
  }
}
