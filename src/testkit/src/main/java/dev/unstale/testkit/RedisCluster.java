package dev.unstale.testkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.params.MigrateParams;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A Redis Cluster of three shards. Its methods are for one thread at a time. */
public final class RedisCluster implements AutoCloseable {
  private static final int SHARDS = 3;
  private static final int SLOTS = 16_384;
  private static final int KEYS_PER_MIGRATE = 1_000;
  private static final List<String> CONFIG =
      List.of(
          "cluster-enabled yes",
          "cluster-node-timeout 5000",
          "cluster-replica-validity-factor 0",
          "cluster-allow-replica-migration no");

  private final Map<RedisServer, String> ids = new LinkedHashMap<>();

  private RedisCluster(@Nullable PrivateCa ca, int replicasPerShard, List<String> config) {
    for (int i = 0; i < SHARDS * (1 + replicasPerShard); i++) {
      addNode(ca, config);
    }
    List<RedisServer> nodes = nodes();
    for (int i = 0; i < SHARDS; i++) {
      nodes.get(i).client().clusterAddSlotsRange(i * SLOTS / SHARDS, (i + 1) * SLOTS / SHARDS - 1);
    }
    for (int i = SHARDS; i < nodes.size(); i++) {
      RedisServer replica = nodes.get(i);
      String primary = id(nodes.get(i % SHARDS));
      replica.await("its primary", () -> replica.client().clusterReplicate(primary).equals("OK"));
    }
    nodes.subList(SHARDS, nodes.size()).forEach(RedisServer::awaitLink);
    for (RedisServer node : nodes) {
      node.await("the cluster to form", () -> isFormed(node));
    }
  }

  /** Starts a cluster whose nodes get extra lines of redis.conf. */
  public static RedisCluster start(int replicasPerShard, String... config) {
    return new RedisCluster(null, replicasPerShard, List.of(config));
  }

  public static RedisCluster startTls(PrivateCa ca, int replicasPerShard, String... config) {
    return new RedisCluster(ca, replicasPerShard, List.of(config));
  }

  public static int slotOf(String key) {
    return JedisClusterCRC16.getSlot(key);
  }

  public String url() {
    String hosts = nodes().stream().map(RedisServer::address).collect(joining(","));
    return nodes().get(0).scheme() + "+cluster://" + hosts;
  }

  public List<RedisServer> nodes() {
    return List.copyOf(ids.keySet());
  }

  public List<RedisServer> primaries() {
    return view(observer()).stream().filter(Node::hasSlots).map(this::server).toList();
  }

  /** The primary that holds a key, as in {@code cluster.primaryOf(key).client().get(key)}. */
  public RedisServer primaryOf(String key) {
    return owner(observer(), slotOf(key));
  }

  public RedisServer replicaOf(RedisServer primary) {
    return server(
        view(observer()).stream()
            .filter(node -> node.primaryId().equals(id(primary)))
            .findFirst()
            .orElseThrow());
  }

  /**
   * Promotes a replica at once, whether its primary lives or not, and waits until all nodes agree.
   * To lose writes, {@link RedisServer#cutOff()} the replica first.
   */
  public void failoverTo(RedisServer replica) {
    replica.client().clusterFailover(ClusterFailoverOption.TAKEOVER);
    replica.rejoin();
    for (RedisServer node : running().toList()) {
      node.await(
          "the failover",
          () -> view(node).stream().anyMatch(n -> n.hasSlots() && n.id().equals(id(replica))));
    }
  }

  /** Moves a slot and its keys to another primary, as resharding does. */
  public void moveSlot(int slot, RedisServer to) {
    beginMove(slot, to);
    finishMove(slot, to);
  }

  /** Moves a slot's keys but not the slot, so that its owner answers ASK. */
  public void beginMove(int slot, RedisServer to) {
    RedisServer from = owner(observer(), slot);
    to.client().clusterSetSlotImporting(slot, id(from));
    from.client().clusterSetSlotMigrating(slot, id(to));
    migrateKeys(slot, from, to);
  }

  public void finishMove(int slot, RedisServer to) {
    RedisServer from = owner(observer(), slot);
    migrateKeys(slot, from, to);
    Stream.concat(Stream.of(to, from), primaries().stream().filter(RedisServer::isAlive))
        .distinct()
        .forEach(node -> node.client().clusterSetSlotNode(slot, id(to)));
  }

  @Override
  public void close() {
    ids.keySet().forEach(RedisServer::close);
  }

  private void addNode(@Nullable PrivateCa ca, List<String> extra) {
    String busPort = String.valueOf(Ports.free());
    var config = new ArrayList<>(CONFIG);
    config.add("cluster-port " + busPort);
    config.addAll(extra);
    var node = new RedisServer(ca, config);
    // Distinct epochs from the start, or a takeover could lose to a collision being resolved.
    node.client().clusterSetConfigEpoch(ids.size() + 1);
    String port = String.valueOf(node.port());
    for (RedisServer other : ids.keySet()) {
      other.client().sendCommand(Command.CLUSTER, "MEET", Ports.HOST, port, busPort);
    }
    ids.put(node, node.client().clusterMyId());
  }

  private boolean isFormed(RedisServer node) {
    long replicas = view(node).stream().filter(n -> !n.primaryId().equals("-")).count();
    return replicas == ids.size() - SHARDS
        && node.client().clusterInfo().contains("cluster_state:ok");
  }

  private static void migrateKeys(int slot, RedisServer from, RedisServer to) {
    int timeout = (int) Child.PATIENCE.toMillis();
    var replace = new MigrateParams().replace();
    while (true) {
      List<byte[]> keys = from.client().clusterGetKeysInSlotBinary(slot, KEYS_PER_MIGRATE);
      if (keys.isEmpty()) {
        return;
      }
      from.client()
          .migrate(Ports.HOST, to.port(), 0, timeout, replace, keys.toArray(byte[][]::new));
    }
  }

  private Stream<RedisServer> running() {
    return ids.keySet().stream().filter(RedisServer::isAlive);
  }

  private RedisServer observer() {
    return running().findFirst().orElseThrow();
  }

  private RedisServer owner(RedisServer observer, int slot) {
    return server(view(observer).stream().filter(n -> n.owns(slot)).findFirst().orElseThrow());
  }

  private String id(RedisServer node) {
    return Objects.requireNonNull(ids.get(node), "not a node of this cluster");
  }

  private RedisServer server(Node node) {
    return nodes().stream().filter(s -> id(s).equals(node.id())).findFirst().orElseThrow();
  }

  private static List<Node> view(RedisServer observer) {
    return observer.client().clusterNodes().lines().map(Node::parse).toList();
  }

  /** A line of CLUSTER NODES. A range is {@code first-last} or a single slot. */
  private record Node(String id, String primaryId, List<String> ranges) {
    static Node parse(String line) {
      List<String> fields = List.of(line.split(" "));
      List<String> ranges = fields.stream().skip(8).filter(f -> !f.startsWith("[")).toList();
      return new Node(fields.get(0), fields.get(3), ranges);
    }

    boolean hasSlots() {
      return !ranges.isEmpty();
    }

    boolean owns(int slot) {
      return ranges.stream()
          .map(range -> range.split("-"))
          .anyMatch(
              ends ->
                  Integer.parseInt(ends[0]) <= slot
                      && slot <= Integer.parseInt(ends[ends.length - 1]));
    }
  }
}
