package dev.unstale.bench.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.testkit.RedisCluster;
import dev.unstale.testkit.RedisServer;
import java.util.List;
import java.util.Set;
import redis.clients.jedis.ClusterPipeline;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.commands.ProtocolCommand;

/** A fresh Redis deployment, whose keys are named {@code prefix:0}, {@code prefix:1} and so on. */
record Keyspace(String url, List<RedisServer> primaries, Runnable shutDown)
    implements AutoCloseable {
  private static final ProtocolCommand DEBUG = () -> "DEBUG".getBytes(UTF_8);

  static Keyspace standalone() {
    RedisServer server = RedisServer.start("enable-debug-command local");
    return new Keyspace(server.url(), List.of(server), server::close);
  }

  static Keyspace cluster() {
    RedisCluster cluster = RedisCluster.start(0);
    return new Keyspace(cluster.url(), cluster.primaries(), cluster::close);
  }

  /** The only primary of a standalone Redis. */
  RedisServer server() {
    return primaries.get(0);
  }

  void fill(String prefix, int keys) {
    long before = size();
    if (primaries.size() == 1) {
      server().client().sendCommand(DEBUG, "POPULATE", String.valueOf(keys), prefix);
    } else {
      fillCluster(prefix, keys);
    }
    long gained = size() - before;
    // A busy relay has one key of its own that comes and goes.
    if (Math.abs(gained - keys) > 1) {
      throw new IllegalStateException("Redis gained " + gained + " keys, not " + keys);
    }
  }

  long size() {
    return primaries.stream().mapToLong(primary -> primary.client().dbSize()).sum();
  }

  boolean contains(String key) {
    // Any node of a Cluster answers KEYS, which is cheap while the keyspace is nearly empty.
    return primaries.stream().anyMatch(primary -> !primary.client().keys(key).isEmpty());
  }

  long pid() {
    return Long.parseLong(
        server().client().info("server").replaceFirst("(?s).*process_id:(\\d+).*", "$1"));
  }

  @Override
  public void close() {
    shutDown.run();
  }

  private void fillCluster(String prefix, int keys) {
    var seeds = Set.of(HostAndPort.from(server().address()));
    try (var pipeline = new ClusterPipeline(seeds, DefaultJedisClientConfig.builder().build())) {
      for (int i = 0; i < keys; i++) {
        pipeline.set(prefix + ":" + i, "value");
      }
    }
  }
}
