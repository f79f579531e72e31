package dev.unstale.relay.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Upto;
import dev.unstale.relay.model.Change;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Shard;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.SweepPlan;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** One Redis primary in memory, following the same rules as the relay's script. */
final class SimulatedPrimary {
  private static final String VOIDED = "-";

  /** A safeguard to take away, to see that the simulation notices. */
  enum Flaw {
    NONE,
    NO_MARKER,
    NO_FENCE,
    EVICTIONS_FIRST
  }

  /** In place of a digest it holds the value itself, or null for an eviction. */
  record Fence(long version, long id, String value) {
    boolean isAbove(Fence other) {
      return version != other.version ? version > other.version : id > other.id;
    }
  }

  /** Everything that a replica or a snapshot would hold. */
  static final class Data {
    final TreeMap<String, String> values = new TreeMap<>();
    final TreeMap<String, Fence> fences = new TreeMap<>();
    String stamp = "";
    Marker marker = Marker.MISSING;
    Upto upto = Upto.UNKNOWN;

    Data copy() {
      Data copy = new Data();
      copy.values.putAll(values);
      copy.fences.putAll(fences);
      copy.stamp = stamp;
      copy.marker = marker;
      copy.upto = upto;
      return copy;
    }
  }

  private final Flaw flaw;
  private final Set<String> forbidden;
  private final Consumer<Shard.Advance> stream;
  Data data = new Data();
  Data replica = new Data();
  int restarts;

  SimulatedPrimary(Flaw flaw, Set<String> forbidden, Consumer<Shard.Advance> stream) {
    this.flaw = flaw;
    this.forbidden = forbidden;
    this.stream = stream;
  }

  /** Without a marker, a relay can only believe its own checkpoint. */
  Marker claim(String stamp, Lease lease) {
    data.stamp = stamp;
    return flaw == Flaw.NO_MARKER
        ? new Marker(lease.logId(), lease.checkpoint(), "", 0)
        : data.marker;
  }

  Shard.Reply apply(Shard.Call call, long nowMillis) {
    if (flaw != Flaw.NO_MARKER && !data.stamp.equals(call.expectedStamp())) {
      throw new Surprise("wrong stamp");
    }
    Map<String, String> failed = new HashMap<>();
    if (flaw == Flaw.EVICTIONS_FIRST) {
      failed.putAll(delete(call.batch().deletes()));
    }
    for (Change change : call.batch().changes()) {
      if (forbidden.contains(change.key())) {
        failed.put(change.key(), "NOPERM");
      } else {
        apply(change);
      }
    }
    if (flaw != Flaw.EVICTIONS_FIRST) {
      failed.putAll(delete(call.batch().deletes()));
    }
    data.stamp = call.stamp();
    if (call.advance() != null && failed.isEmpty()) {
      advance(call.advance());
    }
    return new Shard.Reply(nowMillis, 0, failed);
  }

  private void apply(Change change) {
    String key = change.key();
    Row row = change.row();
    boolean evicts = change.kind() == Change.Kind.EVICT;
    String value = evicts ? null : new String(row.value(), UTF_8);
    Fence fence = new Fence(row.version(), evicts ? 0 : row.id(), value);
    Fence held = flaw == Flaw.NO_FENCE ? null : data.fences.get(key);
    boolean sameVersion = held != null && held.version == fence.version;

    if (sameVersion && evicts) {
      data.values.remove(key);
    } else if (sameVersion && held.value != null && !held.value.equals(value)) {
      data.values.remove(key);
      data.fences.put(key, new Fence(held.version, held.id, VOIDED));
    } else if (held != null && !fence.isAbove(held)) {
      data.values.computeIfPresent(key, (k, cached) -> cached.equals(held.value) ? cached : null);
    } else {
      data.fences.put(key, fence);
      data.values.compute(key, (k, cached) -> change.kind() == Change.Kind.WRITE ? value : null);
    }
  }

  Map<String, String> delete(Collection<String> keys) {
    Map<String, String> refused = new HashMap<>();
    for (String key : keys) {
      if (forbidden.contains(key)) {
        refused.put(key, "NOPERM");
      } else {
        data.values.remove(key);
      }
    }
    return refused;
  }

  /** Looks at one key, or one fence; the cursor is its name. */
  Shards.SweepStep sweep(String cursor, SweepPlan plan) {
    TreeSet<String> names = new TreeSet<>(data.values.keySet());
    data.fences.keySet().forEach(key -> names.add(RedisKeys.fence(key, false)));
    String found = names.higher(cursor);
    String victim =
        found != null && found.startsWith(plan.scanPrefix()) ? plan.victim(found) : null;
    return new Shards.SweepStep(
        found == null ? "0" : found, victim == null ? Map.of() : delete(List.of(victim)));
  }

  private void advance(Shard.Advance advance) {
    data.marker = advance.marker();
    if (advance.uptoMillis() > 0) {
      data.upto = new Upto(advance.uptoMillis(), advance.prefixes());
    }
    if (advance.announced() != null) {
      stream.accept(advance);
    }
  }
}
