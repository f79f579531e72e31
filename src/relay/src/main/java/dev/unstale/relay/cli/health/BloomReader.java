package dev.unstale.relay.cli.health;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.health.BloomStatus.State;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.BloomCatalog;
import dev.unstale.relay.postgres.operator.BloomCatalog.Entry;
import dev.unstale.relay.redis.operator.StoredBlooms;
import dev.unstale.relay.redis.operator.StoredBlooms.Fill;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Judges a target's Bloom filters. None is ever a fault: at worst it answers "maybe". */
final class BloomReader {
  private static final String CHECK = "bloom";

  /** Above the error of the estimate, so that a filter which is exactly full passes. */
  private static final double OVERFULL = 1.05;

  private final Hints hints;
  private final Consumer<Finding> found;

  BloomReader(Hints hints, Consumer<Finding> found) {
    this.hints = hints;
    this.found = found;
  }

  /** Redis is asked only if the target has a filter. */
  List<BloomStatus> read(Database database, @Nullable RedisRouter redis) {
    List<Entry> entries = new BloomCatalog(database, hints.target()).list();
    if (redis == null) {
      return unknown(entries, "give --redis-url");
    }
    StoredBlooms stored = new StoredBlooms(redis, new RedisKeys(hints.target(), ""));
    try {
      return entries.stream()
          .map(each -> judge(each, stored.fill(each.name()).orElse(null)))
          .toList();
    } catch (RedisFailure e) {
      return unknown(entries, String.valueOf(e.getMessage()));
    }
  }

  private BloomStatus judge(Entry entry, @Nullable Fill fill) {
    if (fill == null || fill.items() > OVERFULL * fill.capacity()) {
      String problem = fill == null ? "out of use, and always answers \"maybe\"." : "overfull.";
      found.accept(
          Finding.advice(
              CHECK,
              "Bloom filter " + entry.name() + " is " + problem,
              "Rebuild it: " + hints.command("bloom rebuild " + entry.name() + " --query SQL")));
    }
    State state = fill == null ? State.OUT_OF_USE : State.IN_USE;
    return new BloomStatus(entry.name(), entry.builtAt(), state, fill);
  }

  private List<BloomStatus> unknown(List<Entry> entries, String why) {
    if (!entries.isEmpty()) {
      found.accept(
          Finding.advice(CHECK, "Cannot see how full the Bloom filters are: " + why, null));
    }
    return entries.stream()
        .map(entry -> new BloomStatus(entry.name(), entry.builtAt(), State.UNKNOWN, null))
        .toList();
  }
}
