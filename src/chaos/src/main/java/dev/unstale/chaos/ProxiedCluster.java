package dev.unstale.chaos;

import dev.unstale.testkit.Ports;
import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisServer;
import java.util.List;
import java.util.stream.Collectors;

/** Three shards with a replica each. Only the cluster's own bus goes round the proxies. */
final class ProxiedCluster extends ReplicatedRedis {
  private final RedisCluster cluster = RedisCluster.start(1, CONFIG);

  ProxiedCluster() {
    cluster.nodes().forEach(node -> hide(node, "cluster-announce-port"));
    awaitStable();
  }

  @Override
  String url() {
    return nodes().stream()
        .map(node -> Ports.HOST + ":" + proxyOf(node).port())
        .collect(Collectors.joining(",", "redis+cluster://", ""));
  }

  @Override
  List<RedisServer> primaries() {
    return cluster.primaries();
  }

  @Override
  RedisServer replicaOf(RedisServer primary) {
    return cluster.replicaOf(primary);
  }

  @Override
  void failOverTo(RedisServer replica) {
    cluster.failoverTo(replica);
  }

  @Override
  boolean isAgreed() {
    return nodes().stream().allMatch(this::knowsEveryProxy);
  }

  @Override
  public void close() {
    cluster.close();
    super.close();
  }

  private boolean knowsEveryProxy(RedisServer observer) {
    String view = observer.client().clusterNodes();
    return observer.client().clusterInfo().contains("cluster_state:ok")
        && nodes().stream().allMatch(node -> view.contains(":" + proxyOf(node).port() + "@"));
  }
}
