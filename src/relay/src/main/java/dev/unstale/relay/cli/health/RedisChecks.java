package dev.unstale.relay.cli.health;

import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.redis.operator.RedisFacts;
import dev.unstale.relay.redis.operator.RedisFacts.Server;
import java.util.List;
import java.util.function.Consumer;

/** The doctor's look at Redis. */
final class RedisChecks {

  private static final int OLDEST_REDIS = 7;
  private static final String ANY_KEY = "any-key";

  private final RedisFacts facts;
  private final KeySpace space;

  RedisChecks(RedisRouter redis, KeySpace space) {
    this.facts = new RedisFacts(redis, space.keys());
    this.space = space;
  }

  void run(Consumer<Finding> found) {
    List<Server> servers = facts.primaries();
    for (Server server : servers) {
      String name = server.product() + " at " + server.address();
      if (server.majorVersion() < OLDEST_REDIS) {
        found.accept(
            Finding.fault("redis", name + " is too old.", "Use Redis 7 or later, or Valkey."));
        return;
      }
      found.accept(Finding.ok("redis", name + " answers."));
    }
    servers.stream().map(RedisChecks::judgeMemory).distinct().forEach(found);
    facts.checkPermissions();
    found.accept(judgeKeyPatterns());
  }

  private static Finding judgeMemory(Server server) {
    if (server.maxBytes() == 0) {
      return Finding.advice(
          "eviction_policy",
          "Redis has no maxmemory, so it can grow until its host ends it.",
          "For a cache: set maxmemory, with maxmemory-policy allkeys-lru or allkeys-lfu.");
    }
    String use =
        "Redis at %s uses %s of %s, with %s"
            .formatted(
                server.address(),
                Units.bytes(server.usedBytes()),
                Units.bytes(server.maxBytes()),
                server.evictionPolicy());
    return server.evictionPolicy().equals("noeviction")
        ? Finding.advice(
            "eviction_policy",
            use + ". When it is full, evictions go on but nothing new is cached.",
            "For a cache: set maxmemory-policy to allkeys-lru or allkeys-lfu.")
        : Finding.ok("eviction_policy", use + ".");
  }

  /** Without allowed prefixes nothing says which keys matter, so a narrow ACL may be intended. */
  private Finding judgeKeyPatterns() {
    if (space.allowedPrefixes().isEmpty() && !facts.mayDelete(ANY_KEY)) {
      return Finding.advice(
          "acl",
          "The Redis user may delete only some keys; an eviction of another ends as a dead letter.",
          "List the prefixes that you cache in allowed-prefixes, and each will be checked here.");
    }
    for (String prefix : space.allowedPrefixes()) {
      if (!facts.mayDelete(prefix + ANY_KEY)) {
        String start = Text.wholeKey(space.keys().data(prefix));
        return Finding.fault(
            "acl",
            "The Redis user may not delete keys that start with " + start + " (NOPERM).",
            "Add the pattern ~" + start + "* to its ACL on every primary.");
      }
    }
    return Finding.ok("acl", "The Redis user may run the relay's commands on its keys.");
  }
}
