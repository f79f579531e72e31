package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.ReplyError;
import dev.unstale.protocol.Topology;
import dev.unstale.relay.model.KeySpelling;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Looks in every database of Redis for keys that may be the one that was meant. */
public final class NearMisses {

  /** The keys that one search may scan, over all primaries and databases. */
  public static final int MAX_SCANNED_KEYS = 1_000_000;

  private static final int MAX_DATABASES = 16;
  private static final int MAX_FOUND = 10;

  /** A key that exists. */
  public record NearMiss(String key, int database) {}

  /** What was found, and whether every key was looked at. */
  public record Search(List<NearMiss> found, boolean complete) {}

  private final RedisRouter redis;
  private final KeySpelling spelling;
  private final NearMiss exact;
  private final List<String> guesses = new ArrayList<>();
  private final Set<NearMiss> found = new LinkedHashSet<>();

  private NearMisses(RedisRouter redis, RedisKeys keys, String cacheKey) {
    this.redis = redis;
    this.spelling = new KeySpelling(cacheKey);
    this.exact = new NearMiss(keys.data(cacheKey), redis.deployment().url().database());
    spelling.guesses().forEach(guess -> guesses.addAll(List.of(keys.data(guess), guess)));
  }

  /** The usual respellings are looked up first, so they are found however large Redis is. */
  public static Search of(RedisRouter redis, RedisKeys keys, String cacheKey) {
    NearMisses search = new NearMisses(redis, keys, cacheKey);
    boolean complete = true;
    Topology topology = redis.topology();
    for (Primary primary : topology.primaries()) {
      complete &= search.on(primary, MAX_SCANNED_KEYS / topology.primaries().size());
    }
    return new Search(List.copyOf(search.found), complete);
  }

  private boolean on(Primary primary, int maxKeys) {
    try (NodeConnection connection = redis.deployment().connect(primary.endpoint())) {
      List<Integer> others =
          Info.read(connection, "keyspace").keySet().stream()
              .map(name -> Integer.parseInt(name.substring("db".length())))
              .filter(database -> database != exact.database())
              .sorted()
              .toList();
      int share = maxKeys / Math.min(others.size() + 1, MAX_DATABASES);
      boolean complete = in(connection, exact.database(), share) && others.size() < MAX_DATABASES;
      for (int database : others.stream().limit(MAX_DATABASES - 1).toList()) {
        connection.send("SELECT", Integer.toString(database));
        complete &= !(connection.read() instanceof ReplyError) && in(connection, database, share);
      }
      return complete;
    }
  }

  private boolean in(NodeConnection connection, int database, int maxKeys) {
    guesses.forEach(guess -> connection.send("PTTL", guess));
    for (String guess : guesses) {
      // Anything else says that the key is absent, another primary's, or closed to this user.
      if (connection.read() instanceof Long millis && millis != CachedKey.NO_SUCH_KEY) {
        add(new NearMiss(guess, database));
      }
    }
    return KeyScan.run(
        connection,
        spelling.pattern(),
        maxKeys,
        keys ->
            keys.stream()
                .filter(key -> !key.startsWith(RedisKeys.OWN) && spelling.resembles(key))
                .forEach(key -> add(new NearMiss(key, database))));
  }

  private void add(NearMiss miss) {
    if (!miss.equals(exact) && found.size() < MAX_FOUND) {
      found.add(miss);
    }
  }
}
