package dev.unstale.chaos;

import static dev.unstale.testkit.RedisSentinel.MASTER_NAME;

import dev.unstale.testkit.Ports;
import dev.unstale.testkit.RedisSentinel;
import dev.unstale.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;

/** A primary and a replica that their sentinels, too, reach only through the proxies. */
final class ProxiedSentinel extends ReplicatedRedis {
  private static final int QUORUM = 2;

  private final RedisSentinel group = RedisSentinel.start(CONFIG);

  ProxiedSentinel() {
    RedisServer primary = group.primary();
    RedisServer replica = group.replica();
    group.sentinels().forEach(sentinel -> sentinel.client().sentinelRemove(MASTER_NAME));
    hide(primary, "replica-announce-port");
    hide(replica, "replica-announce-port");
    replica.client().replicaof(Ports.HOST, proxyOf(primary).port());
    replica.awaitCaughtUp(primary);
    group.sentinels().forEach(sentinel -> watch(sentinel.client(), proxyOf(primary).port()));
    awaitStable();
  }

  @Override
  String url() {
    return group.url();
  }

  @Override
  List<RedisServer> primaries() {
    return List.of(primaryFor(group.sentinels().get(0)));
  }

  @Override
  RedisServer replicaOf(RedisServer primary) {
    return nodes().stream().filter(node -> !node.equals(primary)).findFirst().orElseThrow();
  }

  @Override
  void failOverTo(RedisServer replica) {
    Waiting.until(
        "a failover",
        () -> {
          if (primaries().contains(replica)) {
            return true;
          }
          group.sentinels().get(0).client().sentinelFailover(MASTER_NAME);
          return false;
        });
    replica.rejoin();
    replica.client().configRewrite();
  }

  @Override
  boolean isAgreed() {
    return group.sentinels().stream()
        .allMatch(
            sentinel ->
                primaries().contains(primaryFor(sentinel))
                    && sentinel
                        .client()
                        .sentinelMaster(MASTER_NAME)
                        .getOrDefault("flags", "")
                        .equals("master"));
  }

  @Override
  public void close() {
    group.close();
    super.close();
  }

  private RedisServer primaryFor(RedisServer sentinel) {
    int port = Integer.parseInt(sentinel.client().sentinelGetMasterAddrByName(MASTER_NAME).get(1));
    return nodes().stream().filter(node -> proxyOf(node).port() == port).findFirst().orElseThrow();
  }

  private static void watch(Jedis sentinel, int port) {
    // At the usual pace, an old primary takes over ten seconds to become the replica.
    sentinel.sendCommand(Command.SENTINEL, "DEBUG", "info-period", "500", "publish-period", "400");
    sentinel.sentinelMonitor(MASTER_NAME, Ports.HOST, port, QUORUM);
    sentinel.sentinelSet(
        MASTER_NAME, Map.of("down-after-milliseconds", "3000", "failover-timeout", "3000"));
  }
}
