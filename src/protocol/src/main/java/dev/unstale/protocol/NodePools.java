package dev.unstale.protocol;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** A pool for each server in use. */
final class NodePools implements AutoCloseable {
  private final Map<Endpoint, NodePool> pools = new ConcurrentHashMap<>();
  private final Function<Endpoint, NodePool> create;
  private volatile boolean closed;

  NodePools(Function<Endpoint, NodeConnection> connect, Duration maxWait) {
    this.create = endpoint -> new NodePool(endpoint, connect, maxWait);
  }

  NodePool of(Endpoint endpoint) {
    NodePool pool = pools.computeIfAbsent(endpoint, create);
    if (closed) {
      pool.close();
      throw new RedisFailure("The connections to Redis at " + endpoint + " have been closed");
    }
    return pool;
  }

  void retain(Collection<Endpoint> wanted) {
    pools.forEach(
        (endpoint, pool) -> {
          if (!wanted.contains(endpoint) && pools.remove(endpoint, pool)) {
            pool.close();
          }
        });
  }

  @Override
  public void close() {
    closed = true;
    pools.values().forEach(NodePool::close);
  }
}
