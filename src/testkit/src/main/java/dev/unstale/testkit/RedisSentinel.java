package dev.unstale.testkit;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** A primary, a replica and three sentinels that watch them. */
public final class RedisSentinel implements AutoCloseable {
  public static final String MASTER_NAME = "main";

  private static final int SENTINELS = 3;

  private final List<RedisServer> servers;
  private final List<RedisServer> sentinels;

  private RedisSentinel(@Nullable PrivateCa ca, List<String> config) {
    var primary = new RedisServer(ca, config);
    servers = List.of(primary, primary.startReplica());
    List<String> watch =
        List.of(
            "sentinel monitor %s %s %d 2".formatted(MASTER_NAME, Ports.HOST, primary.port()),
            "sentinel down-after-milliseconds " + MASTER_NAME + " 3000",
            "sentinel failover-timeout " + MASTER_NAME + " 5000");
    sentinels =
        Stream.generate(() -> new RedisServer(ca, watch, "--sentinel")).limit(SENTINELS).toList();
  }

  /** Starts a group whose two data servers get extra lines of redis.conf. */
  public static RedisSentinel start(String... config) {
    return new RedisSentinel(null, List.of(config));
  }

  public static RedisSentinel startTls(PrivateCa ca, String... config) {
    return new RedisSentinel(ca, List.of(config));
  }

  public String url() {
    String hosts = sentinels.stream().map(RedisServer::address).collect(joining(","));
    return servers.get(0).scheme() + "+sentinel://" + hosts + "/" + MASTER_NAME;
  }

  public List<RedisServer> sentinels() {
    return sentinels;
  }

  /** The primary, in the eyes of the first sentinel that is running. */
  public RedisServer primary() {
    return primaryOf(running().findFirst().orElseThrow());
  }

  /** The data server that is not the primary. */
  public RedisServer replica() {
    return servers.get(1 - servers.indexOf(primary()));
  }

  /**
   * Promotes the replica and waits until every sentinel names it. The old primary, if it is alive,
   * goes on accepting writes for some seconds. To lose writes, {@link RedisServer#cutOff()} the
   * replica first, and call this within 30 s, after which the sentinels pass it over.
   */
  public void failover() {
    RedisServer next = replica();
    RedisServer leader = running().findFirst().orElseThrow();
    leader.await(
        "a failover",
        () -> {
          if (!primaryOf(leader).equals(next)) {
            leader.client().sentinelFailover(MASTER_NAME);
          }
          return running().allMatch(sentinel -> primaryOf(sentinel).equals(next));
        });
    next.rejoin();
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
  }

  private Stream<RedisServer> running() {
    return sentinels.stream().filter(RedisServer::isAlive);
  }

  private RedisServer primaryOf(RedisServer sentinel) {
    try (Jedis jedis = sentinel.connect()) {
      int port = Integer.parseInt(jedis.sentinelGetMasterAddrByName(MASTER_NAME).get(1));
      return servers.stream().filter(server -> server.port() == port).findFirst().orElseThrow();
    }
  }
}
