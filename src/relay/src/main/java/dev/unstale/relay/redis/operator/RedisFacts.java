package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Script;
import dev.unstale.relay.redis.Permissions;
import java.util.List;
import java.util.Map;

/** What {@code doctor} wants to know of Redis. */
public final class RedisFacts {

  private static final Script MAY_DELETE = Script.load(RedisFacts.class, "may_delete.lua");

  /**
   * One primary.
   *
   * @param product such as {@code Valkey 9.0.1}
   * @param majorVersion of the Redis that it is compatible with
   * @param maxBytes 0 if there is no limit
   */
  public record Server(
      String address,
      String product,
      int majorVersion,
      String evictionPolicy,
      long usedBytes,
      long maxBytes) {}

  private final RedisRouter redis;
  private final RedisKeys keys;

  public RedisFacts(RedisRouter redis, RedisKeys keys) {
    this.redis = redis;
    this.keys = keys;
  }

  public List<Server> primaries() {
    return redis.topology().primaries().stream().map(this::describe).toList();
  }

  /** Runs the relay's own test of every primary, which throws with the cause and the fix. */
  public void checkPermissions() {
    for (Primary primary : redis.topology().primaries()) {
      try (NodeConnection connection = redis.deployment().connect(primary.endpoint())) {
        Permissions.check(connection, primary, keys);
      }
    }
  }

  /** Whether the ACL of every primary lets this user delete the key. */
  public boolean mayDelete(String cacheKey) {
    List<Command> check = List.of(Command.script(MAY_DELETE, List.of(), keys.data(cacheKey)));
    return redis.topology().primaries().stream()
        .allMatch(primary -> Replies.number(redis.onPrimary(primary, check).get(0)) == 1);
  }

  private Server describe(Primary primary) {
    try (NodeConnection connection = redis.deployment().connect(primary.endpoint())) {
      Map<String, String> info = Info.read(connection, "default");
      String version = info.getOrDefault("redis_version", "0");
      String valkey = info.get("valkey_version");
      return new Server(
          primary.endpoint().toString(),
          valkey == null ? "Redis " + version : "Valkey " + valkey,
          Integer.parseInt(version.split("\\.", 2)[0]),
          info.getOrDefault("maxmemory_policy", "unknown"),
          Long.parseLong(info.getOrDefault("used_memory", "0")),
          Long.parseLong(info.getOrDefault("maxmemory", "0")));
    }
  }
}
