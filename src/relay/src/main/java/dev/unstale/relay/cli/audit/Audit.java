package dev.unstale.relay.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.StoredEntry;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Progress;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Poll;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.Evictions;
import dev.unstale.relay.postgres.operator.OpenSweeps;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.UserQuery;
import dev.unstale.relay.redis.operator.CachedValues;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds stale keys in two runs of the query.
 *
 * <p>A mismatch in the first run proves nothing: the row may have changed since the snapshot, or
 * its eviction may be on its way. So the second run takes a new snapshot and waits until the relay
 * has applied it. A key is stale if Redis then holds the same value as before, and that value is
 * still wrong.
 */
public final class Audit {

  private static final int MAX_SUSPECTS = 2_000_000;
  private static final int MAX_TAGS = 1_000_000;
  private static final int MAX_KEYS_LISTED = 100;
  private static final int EVICTIONS_PER_INSERT = 200;
  private static final Duration MAX_RELAY_WAIT = Duration.ofSeconds(15);

  private final Database database;
  private final CachedValues redis;
  private final RedisKeys names;
  private final boolean evict;
  private final Digests suspects = new Digests(MAX_SUSPECTS);
  private final List<String> listed = new ArrayList<>();
  private final List<String> toEvict = new ArrayList<>();
  private @Nullable Digests tagTokens;
  private long stale;
  private boolean relayBehind;

  public Audit(Database database, RedisRouter redis, RedisKeys names, boolean evict) {
    this.database = database;
    this.redis = new CachedValues(redis);
    this.names = names;
    this.evict = evict;
  }

  public AuditReport run(String sql, Output output) {
    UserQuery query = new UserQuery(database, sql, "key", "value");
    boolean json = List.of("json", "jsonb").contains(query.columnTypes().get(1));
    Comparison first =
        new Comparison(
            redis, names, json, (key, value) -> suspects.add(key.getBytes(UTF_8), value));
    try (Progress progress = output.progress("Comparing", Progress.UNKNOWN)) {
      first.run(query, progress, () -> {});
    }
    if (!suspects.isEmpty()) {
      try (Progress progress = output.progress("Rechecking", first.rows())) {
        new Comparison(redis, names, json, this::recheck).run(query, progress, this::awaitRelay);
      }
      flushEvictions();
    }
    return new AuditReport(
        first.rows(),
        first.compared(),
        first.otherTypes(),
        stale,
        listed,
        suspects.dropped(),
        evict ? stale : 0,
        relayBehind);
  }

  /** Waits for the second evictions too, since they remove what a racing reader wrote back. */
  private void awaitRelay() {
    Targets targets = new Targets(database);
    String target = names.target();
    Position head = targets.head();
    relayBehind =
        targets.named(target).filter(Targets.Target::attended).isEmpty()
            || !Poll.until(
                () ->
                    targets
                            .positions(target)
                            .filter(at -> !at.repeated().isBefore(head))
                            .isPresent()
                        && new OpenSweeps(database).oldest(target, 1).isEmpty(),
                MAX_RELAY_WAIT);
  }

  private void recheck(String key, byte[] cached) {
    if (!suspects.contains(key.getBytes(UTF_8), cached) || lostATag(cached)) {
      return;
    }
    if (stale++ < MAX_KEYS_LISTED) {
      listed.add(key);
    }
    if (evict) {
      toEvict.add(key);
      if (toEvict.size() == EVICTIONS_PER_INSERT) {
        flushEvictions();
      }
    }
  }

  /** Such an entry stays in Redis but is never served. It names only its tags' tokens. */
  private boolean lostATag(byte[] cached) {
    StoredEntry entry = StoredEntry.parse(cached);
    if (entry == null) {
      return false;
    }
    Digests live = tagTokens == null ? readTagTokens() : tagTokens;
    tagTokens = live;
    return live.dropped() == 0
        && Arrays.stream(entry.tagTokens().split(",", -1))
            .anyMatch(token -> !live.contains(token.getBytes(UTF_8)));
  }

  private Digests readTagTokens() {
    Digests tokens = new Digests(MAX_TAGS);
    redis.forEachTagToken(token -> tokens.add(token.getBytes(UTF_8)));
    return tokens;
  }

  private void flushEvictions() {
    if (!toEvict.isEmpty()) {
      new Evictions(database).append(Op.EVICT, toEvict);
      toEvict.clear();
    }
  }
}
