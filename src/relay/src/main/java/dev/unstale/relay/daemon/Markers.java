package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Shard;
import dev.unstale.relay.model.Shards;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies batches to every primary, with that primary's marker behind each. */
final class Markers {
  private final Shards shards;
  private final List<? extends Shard> primaries;
  private final int streamHolder;
  private final String logId;
  private final String token;
  private final String[] stamps;
  private final long[] clocks;
  private long calls;
  private String epoch = "";
  private long seq;

  /**
   * What the markers will say once a batch is in.
   *
   * @param upto one time for each primary; empty while there is nothing to promise
   */
  record Mark(@Nullable Checkpoint checkpoint, List<Long> upto, List<String> prefixes) {}

  /**
   * What became of a batch.
   *
   * @param failed the keys that failed in the script, and were then deleted directly
   * @param refused those of them that could not even be deleted
   */
  record Outcome(long found, Map<String, String> failed, Map<String, String> refused) {}

  /** The token must be unique to this term. */
  Markers(Shards shards, String streamKey, String logId, String token) {
    this.shards = shards;
    this.primaries = shards.all();
    this.streamHolder = shards.indexOf(streamKey);
    this.logId = logId;
    this.token = token;
    this.stamps = new String[primaries.size()];
    this.clocks = new long[primaries.size()];
  }

  /** Takes over every marker, and returns them as they were found. */
  List<Marker> claim(Lease lease) {
    Set<String> ownLogIds = new HashSet<>(Set.of(logId));
    if (lease.previousLog() != null) {
      ownLogIds.add(lease.previousLog().id());
    }
    List<Marker> found = new ArrayList<>();
    for (int i = 0; i < stamps.length; i++) {
      stamps[i] = nextStamp();
      Shard primary = primaries.get(i);
      Marker marker = primary.claim(stamps[i], ownLogIds);
      if (!lease.markerSlots().contains(primary.markerSlot())) {
        marker = Marker.MISSING;
      }
      // A repair cannot bring back pruned adds, and a filter never expires.
      if (lease.anyPruned()
          && (marker.checkpoint() == null || !ownLogIds.contains(marker.logId()))) {
        primary.voidBlooms();
      }
      found.add(marker);
    }
    epoch = found.get(streamHolder).epoch();
    seq = found.get(streamHolder).seq();
    if (epoch.isEmpty()) {
      startEpoch();
    }
    return found;
  }

  /** Makes every reader of the stream drop its L1. */
  void startEpoch() {
    epoch = token;
    seq = 0;
  }

  Set<Integer> slots() {
    return primaries.stream().map(Shard::markerSlot).collect(Collectors.toUnmodifiableSet());
  }

  /** Each primary's time at its last reply, which is before any snapshot taken from now on. */
  List<Long> clocks() {
    Long[] copy = new Long[clocks.length];
    Arrays.setAll(copy, i -> clocks[i]);
    return Arrays.asList(copy);
  }

  /**
   * Applies a batch, and only then advances the markers and announces it. With one primary and no
   * failed key, all that is one call.
   */
  Outcome apply(Batch batch, Mark mark, Runnable meanwhile) {
    boolean inOneCall = stamps.length == 1;
    Batch[] parts = inOneCall ? new Batch[] {batch} : split(batch);
    for (int i = 0; i < parts.length; i++) {
      if (inOneCall || !parts[i].isEmpty()) {
        send(i, parts[i], inOneCall ? advance(i, batch, mark) : null);
      }
    }
    meanwhile.run();

    long found = 0;
    Map<String, String> failed = new HashMap<>();
    for (int i = 0; i < parts.length; i++) {
      if (inOneCall || !parts[i].isEmpty()) {
        Shard.Reply reply = receive(i);
        found += reply.found();
        failed.putAll(reply.failed());
      }
    }
    Map<String, String> refused = failed.isEmpty() ? Map.of() : shards.delete(failed.keySet());

    if (!inOneCall || !failed.isEmpty()) {
      for (int i = 0; i < parts.length; i++) {
        send(i, Batch.EMPTY, advance(i, batch, mark));
      }
      for (int i = 0; i < parts.length; i++) {
        receive(i);
      }
    }
    seq++;
    return new Outcome(found, failed, refused);
  }

  private Batch[] split(Batch batch) {
    Batch[] parts = new Batch[stamps.length];
    Arrays.setAll(parts, i -> new Batch(new ArrayList<>(), new LinkedHashSet<>()));
    batch.changes().forEach(change -> parts[shards.indexOf(change.key())].changes().add(change));
    batch.deletes().forEach(key -> parts[shards.indexOf(key)].deletes().add(key));
    return parts;
  }

  private Shard.Advance advance(int shard, Batch batch, Mark mark) {
    boolean announces = shard == streamHolder;
    return new Shard.Advance(
        new Marker(logId, mark.checkpoint(), announces ? epoch : "", seq + 1),
        mark.upto().isEmpty() ? 0 : mark.upto().get(shard),
        mark.prefixes(),
        announces ? batch.keys() : null);
  }

  private void send(int shard, Batch batch, Shard.@Nullable Advance advance) {
    String expected = stamps[shard];
    stamps[shard] = nextStamp();
    primaries.get(shard).send(new Shard.Call(expected, stamps[shard], batch, advance));
  }

  private Shard.Reply receive(int shard) {
    Shard.Reply reply = primaries.get(shard).receive();
    clocks[shard] = reply.nowMillis();
    return reply;
  }

  private String nextStamp() {
    return token + "." + calls++;
  }
}
