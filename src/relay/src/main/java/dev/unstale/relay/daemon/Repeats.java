package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Change;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Window;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Schedules the second eviction: each live window comes round again after a delay. */
final class Repeats {
  /** Windows this close together are repeated as one, which bounds the queue and the queries. */
  private static final long GRAIN_NANOS = 50_000_000;

  private static final int MAX_SPARED_CHARS = 2_000_000;
  private static final int CHARS_PER_ENTRY = 40;

  private record Waiting(Position upTo, long firstNanos, long lastNanos) {}

  private final long delayNanos;
  private final Deque<Waiting> queue = new ArrayDeque<>();

  /** Keys whose latest row is a put. One that is forgotten is merely deleted. */
  private final Set<String> spared = new LinkedHashSet<>();

  private int sparedChars;
  private Position repeated;
  private Position due;

  Repeats(Duration delay, Position repeated) {
    this.delayNanos = delay.toNanos();
    this.repeated = repeated;
    this.due = repeated;
  }

  Position repeated() {
    return repeated;
  }

  /** Everything up to this position has now been applied once. */
  void schedule(Position applied, boolean anyRows, long nowNanos) {
    if (delayNanos == 0 || (!anyRows && queue.isEmpty() && due.equals(repeated))) {
      repeated = applied;
      due = applied;
      spared.clear();
      sparedChars = 0;
    } else if (anyRows) {
      Waiting last = queue.peekLast();
      boolean merges = last != null && nowNanos - last.firstNanos < GRAIN_NANOS;
      queue.add(new Waiting(applied, merges ? queue.removeLast().firstNanos : nowNanos, nowNanos));
    }
    collectDue(nowNanos);
  }

  /** The rows whose delay has passed, if any. */
  @Nullable Window due(long nowNanos) {
    collectDue(nowNanos);
    return due.equals(repeated) ? null : new Window(repeated, due);
  }

  void finished(Window window) {
    repeated = window.to();
  }

  /** Follows a batch that is not a repeat, to know which keys were last put. */
  void observe(Batch batch) {
    for (Change change : batch.changes()) {
      if (change.kind() == Change.Kind.EVICT) {
        forget(change.key());
      } else if (change.kind() == Change.Kind.WRITE && change.row().again()) {
        remember(change.key());
      }
    }
    if (!spared.isEmpty()) {
      batch.deletes().forEach(this::forget);
    }
  }

  /** Drops the evictions of keys that have since been put: that put's own repeat covers them. */
  Batch spare(Batch batch) {
    if (spared.isEmpty()) {
      return batch;
    }
    List<Change> changes = new ArrayList<>(batch.changes());
    changes.removeIf(change -> change.kind() == Change.Kind.EVICT && spared.contains(change.key()));
    Set<String> deletes = new LinkedHashSet<>(batch.deletes());
    deletes.removeIf(spared::contains);
    return new Batch(changes, deletes);
  }

  private void collectDue(long nowNanos) {
    while (!queue.isEmpty() && nowNanos - queue.getFirst().lastNanos >= delayNanos) {
      due = queue.removeFirst().upTo;
    }
  }

  private void remember(String key) {
    if (spared.add(key)) {
      sparedChars += key.length() + CHARS_PER_ENTRY;
    }
    while (sparedChars > MAX_SPARED_CHARS) {
      forget(spared.iterator().next());
    }
  }

  private void forget(String key) {
    if (spared.remove(key)) {
      sparedChars -= key.length() + CHARS_PER_ENTRY;
    }
  }
}
