package dev.unstale.relay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Topology;
import dev.unstale.relay.model.Shard;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.SweepPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The primaries of a target, as they were when this was opened. */
public final class RedisShards implements Shards {
  /** About how many keys one step of a sweep looks at. */
  public static final int KEYS_PER_SCAN = 1000;

  private static final Pattern GLOB_CHARACTER = Pattern.compile("[*?\\[\\]\\\\]");
  private static final Pattern RUN_ID = Pattern.compile("run_id:(\\S+)");

  private final RedisDeployment deployment;
  private final RedisKeys keys;
  private final Topology opened;
  private final List<RedisShard> shards = new ArrayList<>();
  private final Map<Endpoint, NodeConnection> connections = new HashMap<>();
  private final DirectDeletes directDeletes = new DirectDeletes(connections, this::checkTopology);
  private volatile Routes routes;

  /** Slots may move between the same primaries without ending a term. */
  private record Routes(Topology topology, List<Integer> shardOfPrimary) {}

  private RedisShards(RedisDeployment deployment, RedisKeys keys) {
    this.deployment = deployment;
    this.keys = keys;
    this.opened = deployment.discover();
    this.routes = routes(opened, opened);
  }

  /** Connects to every primary, or throws {@link RedisFailure}. */
  public static RedisShards open(RedisDeployment deployment, RedisKeys keys, Duration retention) {
    RedisShards all = new RedisShards(deployment, keys);
    try {
      for (Primary primary : all.opened.primaries()) {
        NodeConnection connection = deployment.connect(primary.endpoint());
        all.connections.put(primary.endpoint(), connection);
        all.shards.add(new RedisShard(connection, primary, keys, retention));
      }
      return all;
    } catch (RuntimeException e) {
      all.close();
      throw e;
    }
  }

  @Override
  public List<? extends Shard> all() {
    return shards;
  }

  @Override
  public int indexOf(String key) {
    Routes current = routes;
    return current.shardOfPrimary.get(current.topology.indexOf(key));
  }

  @Override
  public boolean clustered() {
    return opened.clustered();
  }

  @Override
  public Map<String, String> delete(Collection<String> doomed) {
    return directDeletes.run(
        doomed.stream().map(key -> attempt(key.getBytes(UTF_8), indexOf(key))).toList());
  }

  @Override
  public SweepStep sweep(int shard, String cursor, SweepPlan plan) {
    String pattern = GLOB_CHARACTER.matcher(plan.scanPrefix()).replaceAll("\\\\$0") + "*";
    Object reply =
        shards
            .get(shard)
            .connection()
            .call("SCAN", cursor, "MATCH", pattern, "COUNT", Integer.toString(KEYS_PER_SCAN));
    List<?> fields = (List<?>) Objects.requireNonNull(reply);
    List<DirectDeletes.Attempt> attempts = new ArrayList<>();
    for (Object found : (List<?>) fields.get(1)) {
      String key = RedisShard.text(found);
      String victim = plan.victim(key);
      if (victim != null) {
        // A key need not be text, so one that was found is deleted by its own bytes.
        attempts.add(attempt(victim.equals(key) ? (byte[]) found : victim.getBytes(UTF_8), shard));
      }
    }
    return new SweepStep(RedisShard.text(fields.get(0)), directDeletes.run(attempts));
  }

  /** Each Redis process orders its keys in its own way. */
  @Override
  public String scanIdentity() {
    StringBuilder identity = new StringBuilder();
    for (RedisShard shard : shards) {
      Matcher runId = RUN_ID.matcher(RedisShard.text(shard.connection().call("INFO", "server")));
      identity.append(runId.find() ? runId.group(1) : System.identityHashCode(shard)).append('/');
    }
    return identity.append(deployment.discover().slotDigest()).toString();
  }

  @Override
  public void probe() {
    shards.forEach(shard -> Permissions.check(shard.connection(), shard.primary(), keys));
  }

  /**
   * Readers look for a marker in its primary's highest slot. That can change many times a second
   * while slots move, so the markers follow only once the moving has paused.
   */
  @Override
  public void checkTopology() {
    Topology now = deployment.discover();
    boolean settled = now.equals(routes.topology);
    if (!Set.copyOf(endpoints(now)).equals(connections.keySet())) {
      throw new Surprise("Redis's primaries are now " + now);
    }
    if (settled && !now.primaries().equals(opened.primaries())) {
      throw new Surprise("The Cluster has been resharded");
    }
    routes = routes(now, opened);
  }

  @Override
  public void close() {
    connections.values().forEach(NodeConnection::close);
  }

  private DirectDeletes.Attempt attempt(byte[] key, int shard) {
    return new DirectDeletes.Attempt(key, shards.get(shard).primary().endpoint(), false);
  }

  private static Routes routes(Topology now, Topology opened) {
    return new Routes(now, endpoints(now).stream().map(endpoints(opened)::indexOf).toList());
  }

  private static List<Endpoint> endpoints(Topology topology) {
    return topology.primaries().stream().map(Primary::endpoint).toList();
  }
}
