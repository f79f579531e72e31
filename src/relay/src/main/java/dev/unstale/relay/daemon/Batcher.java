package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Change;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Refusal;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Sweep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Sorts the rows of a page into a batch for Redis, sweeps, and rows that are out of bounds. */
final class Batcher {
  private static final String OUT_OF_BOUNDS = "The key is outside allowed-prefixes";

  private final KeySpace space;
  private final long retentionMicros;

  Batcher(KeySpace space, Duration retention) {
    this.space = space;
    this.retentionMicros = TimeUnit.MICROSECONDS.convert(retention);
  }

  Work sort(Page page, Pass pass) {
    List<Change> puts = new ArrayList<>();
    List<Change> evictions = new ArrayList<>();
    Set<String> deletes = new LinkedHashSet<>(page.keys().size() * 2);
    Set<Sweep> sweeps = new LinkedHashSet<>();
    List<Refusal> refusals = new ArrayList<>();

    for (String cacheKey : page.keys()) {
      if (space.allows(cacheKey)) {
        deletes.add(space.keys().data(cacheKey));
      } else {
        refusals.add(new Refusal(Row.evict(cacheKey), OUT_OF_BOUNDS, Refusal.Kind.FORBIDDEN));
      }
    }
    for (Row row : page.rows()) {
      if (!isInBounds(row)) {
        refusals.add(new Refusal(row, OUT_OF_BOUNDS, Refusal.Kind.FORBIDDEN));
        continue;
      }
      String key = space.keys().data(row.cacheKey());
      switch (row.op()) {
        case PUT -> puts.add(new Change(kindOfPut(row, pass), key, row));
        case EVICT -> {
          if (row.isVersioned()) {
            evictions.add(new Change(Change.Kind.EVICT, key, row));
          } else {
            deletes.add(key);
          }
        }
        case EVICT_PREFIX, EVICT_TEMPLATE -> sweeps.add(Sweep.of(row));
        case BLOOM_ADD, BLOOM_VOID ->
            evictions.add(new Change(Change.Kind.BLOOM, space.keys().bloom(row.cacheKey()), row));
      }
    }
    dropSuperseded(puts);
    puts.addAll(evictions);
    return new Work(page, pass, new Batch(puts, deletes), sweeps, refusals);
  }

  /** The rows of a page whose keys Redis refused. */
  List<Refusal> refusals(Page page, Markers.Outcome outcome) {
    if (outcome.failed().isEmpty()) {
      return List.of();
    }
    List<Refusal> refusals = new ArrayList<>();
    Stream.concat(page.keys().stream().map(Row::evict), page.rows().stream())
        .filter(row -> row.op() == Op.EVICT || row.op() == Op.PUT)
        .forEach(
            row -> {
              String key = space.keys().data(row.cacheKey());
              String refused = outcome.refused().get(key);
              String failed = outcome.failed().get(key);
              if (refused != null) {
                refusals.add(new Refusal(row, refused, Refusal.Kind.REFUSED));
              } else if (failed != null && row.isVersioned()) {
                refusals.add(new Refusal(row, failed, Refusal.Kind.POSTPONED));
              }
            });
    return refusals;
  }

  /** A higher put of the same key raises the fence further, and settles the value too. */
  private static void dropSuperseded(List<Change> puts) {
    Map<String, Long> highest = new HashMap<>();
    puts.forEach(put -> highest.merge(put.key(), put.row().version(), Math::max));
    puts.removeIf(put -> put.row().version() < highest.getOrDefault(put.key(), 0L));
  }

  private boolean isInBounds(Row row) {
    return switch (row.op()) {
      case EVICT, PUT -> space.allows(row.cacheKey());
      case EVICT_PREFIX, EVICT_TEMPLATE -> space.allows(Sweep.of(row).literalPrefix());
      case BLOOM_ADD, BLOOM_VOID -> true;
    };
  }

  /** The fence that would stop a put older than the retention may have expired. */
  private Change.Kind kindOfPut(Row put, Pass pass) {
    boolean writes = pass == Pass.LIVE && put.value() != null && put.ageMicros() < retentionMicros;
    return writes ? Change.Kind.WRITE : Change.Kind.RECHECK;
  }
}
