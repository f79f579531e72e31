package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.JsonStrings;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Script;
import dev.unstale.protocol.Upto;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.model.SweepPlan;
import dev.unstale.relay.redis.RedisShards;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.IntConsumer;

/** Evicts without PostgreSQL or a relay, by the relay's own deletes and sweeps. */
public final class DirectEvictions {

  private static final Script BREAK_STREAM = Script.load(DirectEvictions.class, "break_stream.lua");
  private static final String SCAN_START = "0";
  private static final int MAX_REFUSALS_KEPT = 100;

  private final RedisRouter redis;
  private final KeySpace space;

  public DirectEvictions(RedisRouter redis, KeySpace space) {
    this.redis = redis;
    this.space = space;
  }

  /** Whether Redis is sure to hold none of these keys. */
  public boolean lacksAll(List<String> cacheKeys) {
    return redis
        .forEachKey(
            cacheKeys.stream().map(space.keys()::data).toList(), key -> Command.of("PTTL", key))
        .stream()
        .allMatch(reply -> reply instanceof Long millis && millis == CachedKey.NO_SUCH_KEY);
  }

  /** Returns the error for each key that Redis refuses. */
  public Map<String, String> delete(List<String> cacheKeys) {
    try (Shards shards = open()) {
      return new TreeMap<>(shards.delete(cacheKeys.stream().map(space.keys()::data).toList()));
    }
  }

  /** Sweeps every primary, and returns the errors for the first keys that Redis refuses. */
  public Map<String, String> sweep(List<String> prefixes, IntConsumer keysScanned) {
    List<Sweep> sweeps =
        prefixes.stream().map(prefix -> new Sweep(Sweep.Kind.EVICT_PREFIX, prefix)).toList();
    Map<String, String> refused = new TreeMap<>();
    try (Shards shards = open()) {
      SweepPlan plan = new SweepPlan(sweeps, space, shards.clustered());
      String identity = shards.scanIdentity();
      for (int shard = 0; shard < shards.all().size(); shard++) {
        String cursor = SCAN_START;
        do {
          Shards.SweepStep step = shards.sweep(shard, cursor, plan);
          step.refused().entrySet().stream()
              .limit(MAX_REFUSALS_KEPT - refused.size())
              .forEach(refusal -> refused.put(refusal.getKey(), refusal.getValue()));
          cursor = step.cursor();
          keysScanned.accept(RedisShards.KEYS_PER_SCAN);
        } while (!cursor.equals(SCAN_START));
      }
      if (!shards.scanIdentity().equals(identity)) {
        throw new RedisFailure(
            "Slots moved during the sweep, so it may have missed keys. Run it again");
      }
    }
    return refused;
  }

  /**
   * Makes every reader of the stream drop its L1. Only the leader can announce keys, because only
   * it knows the next {@code seq}; but anyone can show readers a gap.
   *
   * @return whether a relay has ever served this target here
   */
  public boolean breakStream() {
    RedisKeys keys = space.keys();
    String uptoKey = keys.upto(redis.topology().primaryOf(keys.stream()));
    Object upto = redis.call(uptoKey, Command.of("GET", uptoKey));
    List<String> sweeping = upto == null ? List.of() : Upto.parse(Replies.text(upto)).prefixes();
    redis.call(
        keys.stream(),
        Command.script(
            BREAK_STREAM,
            List.of(keys.stream()),
            UUID.randomUUID().toString(),
            JsonStrings.encode(sweeping)));
    return upto != null;
  }

  /** The retention is that of fences, and none is written here. */
  private Shards open() {
    return RedisShards.open(redis.deployment(), space.keys(), Duration.ZERO);
  }
}
