package dev.unstale.protocol;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a Cluster's slots from the first node that has a sound view of them. */
final class ClusterDiscovery {
  private static final int MAX_PROBLEMS_SHOWN = 3;

  private record View(Topology topology, Set<Endpoint> nodes, boolean clusterDown) {}

  private final List<Endpoint> seeds;
  private final NodePools pools;

  /** The node that answered last, then the others that it knew, then the seeds. */
  private volatile List<Endpoint> candidates;

  ClusterDiscovery(List<Endpoint> seeds, NodePools pools) {
    this.seeds = seeds;
    this.pools = pools;
    this.candidates = seeds;
  }

  Topology discover() {
    List<String> problems = new ArrayList<>();
    View doubtful = null;
    for (Endpoint node : candidates) {
      try {
        View view = ask(node);
        if (!view.clusterDown()) {
          return adopt(view);
        }
        // A node that is cut off from the others still lists the slots as they once were.
        doubtful = view;
      } catch (RedisFailure e) {
        problems.add(e.getMessage());
      }
    }
    if (doubtful != null) {
      return adopt(doubtful);
    }
    throw new RedisFailure(
        "No node described the Cluster. "
            + String.join("; ", problems.stream().limit(MAX_PROBLEMS_SHOWN).toList()));
  }

  private Topology adopt(View view) {
    Set<Endpoint> known = new LinkedHashSet<>(view.nodes());
    known.addAll(seeds);
    List<Endpoint> ordered = List.copyOf(known);
    candidates = ordered;
    pools.retain(ordered.subList(0, 1));
    return view.topology();
  }

  private View ask(Endpoint node) {
    List<@Nullable Object> replies =
        pools.of(node).call(List.of(Command.of("CLUSTER", "SLOTS"), Command.of("CLUSTER", "INFO")));
    List<?> ranges = Replies.list(Replies.orThrow(node, "CLUSTER SLOTS", replies.get(0)));
    boolean down =
        replies.get(1) instanceof byte[] info && Replies.text(info).contains("cluster_state:fail");

    Endpoint[] owners = new Endpoint[Slots.COUNT];
    Set<Endpoint> nodes = new LinkedHashSet<>(List.of(node));
    for (Object item : ranges) {
      List<?> range = Replies.list(item);
      List<Endpoint> servers =
          range.stream().skip(2).map(server -> endpoint(Replies.list(server), node)).toList();
      int first = (int) Replies.number(range.get(0));
      int last = (int) Replies.number(range.get(1));
      Arrays.fill(owners, first, last + 1, servers.get(0));
      nodes.addAll(servers);
    }
    List<Endpoint> ownerBySlot = Arrays.asList(owners);
    int uncovered = ownerBySlot.indexOf(null);
    if (uncovered >= 0) {
      throw new RedisFailure(
          "Redis at %s knows no owner of slot %d. Run: redis-cli --cluster check %s"
              .formatted(node, uncovered, node));
    }
    return new View(Topology.cluster(ownerBySlot), nodes, down);
  }

  /** A null or empty host stands for the host that was asked. */
  private static Endpoint endpoint(List<?> server, Endpoint asked) {
    String host = server.get(0) == null ? "" : Replies.text(server.get(0));
    return new Endpoint(host.isEmpty() ? asked.host() : host, (int) Replies.number(server.get(1)));
  }
}
