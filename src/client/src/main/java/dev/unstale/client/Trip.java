package dev.unstale.client;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One round trip to Redis: on each primary that it concerns, writes and then reads. */
final class Trip {

  private final RedisRouter router;
  private final Topology topology;
  private final List<Node> nodes;
  private final Ticker ticker;
  private final List<Leg> legs = new ArrayList<>(2);

  Trip(RedisRouter router, Topology topology, List<Node> nodes, Ticker ticker) {
    this.router = router;
    this.topology = topology;
    this.nodes = nodes;
    this.ticker = ticker;
  }

  boolean clustered() {
    return topology.clustered();
  }

  Node nodeOf(String key) {
    return nodes.get(topology.indexOf(key));
  }

  Leg.Answer write(String key, Command command) {
    return legOf(key).write(key, command);
  }

  Leg.Answer read(String key) {
    return legOf(key).read(key);
  }

  /** Throws {@link RedisFailure} unless every primary answers and every read succeeds. */
  void run() {
    long sentAt = ticker.now();
    if (legs.size() == 1) {
      runAlone(legs.get(0), sentAt);
      return;
    }
    Map<Primary, List<Command>> commands = new HashMap<>();
    Breaker.admitAll(legs.stream().map(leg -> leg.node.breaker).toList());
    for (Leg leg : legs) {
      commands.put(leg.node.primary, leg.commands(sentAt));
    }
    Map<Primary, RedisFailure> failures = new HashMap<>();
    Map<Primary, List<@Nullable Object>> replies = router.onPrimaries(commands, failures::put);
    RedisFailure first = null;
    for (Leg leg : legs) {
      try {
        finish(leg, sentAt, () -> repliesOf(leg.node.primary, replies, failures));
      } catch (RedisFailure e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private void runAlone(Leg leg, long sentAt) {
    leg.node.breaker.admit();
    finish(leg, sentAt, () -> router.onPrimary(leg.node.primary, leg.commands(sentAt)));
  }

  private void finish(Leg leg, long sentAt, Supplier<List<@Nullable Object>> replies) {
    try {
      leg.accept(replies.get(), sentAt, ticker.now());
      leg.node.breaker.succeeded();
    } catch (RedisFailure e) {
      leg.node.breaker.failed(e);
      throw e;
    }
  }

  private static List<@Nullable Object> repliesOf(
      Primary primary,
      Map<Primary, List<@Nullable Object>> replies,
      Map<Primary, RedisFailure> failures) {
    List<@Nullable Object> found = replies.get(primary);
    if (found == null) {
      throw Objects.requireNonNull(failures.get(primary));
    }
    return found;
  }

  private Leg legOf(String key) {
    Node node = nodeOf(key);
    for (Leg leg : legs) {
      if (leg.node.equals(node)) {
        return leg;
      }
    }
    Leg leg = new Leg(node, router, topology.clustered());
    legs.add(leg);
    return leg;
  }
}
