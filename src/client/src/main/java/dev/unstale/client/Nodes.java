package dev.unstale.client;

import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Topology;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The primaries of the deployment, as they are now. */
final class Nodes {

  private record View(Topology topology, List<Node> nodes) {}

  private final RedisRouter router;
  private final RedisKeys keys;
  private final Ticker ticker;
  private final Breaker discovery;
  private volatile @Nullable View view;

  Nodes(RedisRouter router, RedisKeys keys, Ticker ticker) {
    this.router = router;
    this.keys = keys;
    this.ticker = ticker;
    this.discovery = new Breaker(router.deployment().url().toString(), ticker);
  }

  /** Starts a round trip, or throws {@link RedisFailure} if no primary has been found yet. */
  @SuppressWarnings("ReferenceEquality") // The router replaces its topology only when it changes.
  Trip trip() {
    Topology topology = topology();
    View current = view;
    if (current == null || current.topology() != topology) {
      current = new View(topology, topology.primaries().stream().map(this::node).toList());
      view = current;
    }
    return new Trip(router, topology, current.nodes(), ticker);
  }

  /** The primary that owns a key. It throws as {@link #trip} does. */
  Node nodeOf(String key) {
    return trip().nodeOf(key);
  }

  boolean anyBreakerOpen() {
    return discovery.isOpen() || known().stream().anyMatch(node -> node.breaker.isOpen());
  }

  private Topology topology() {
    discovery.admit();
    try {
      Topology topology = router.topology();
      discovery.succeeded();
      return topology;
    } catch (RedisFailure e) {
      discovery.failed(e);
      throw e;
    }
  }

  private Node node(Primary primary) {
    return known().stream()
        .filter(node -> node.primary.equals(primary))
        .findAny()
        .orElseGet(() -> new Node(primary, keys, ticker));
  }

  private List<Node> known() {
    View current = view;
    return current == null ? List.of() : current.nodes();
  }
}
