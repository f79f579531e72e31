package dev.unstale.relay.model;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One page for Redis, which must end as if it had applied the changes in order and then the
 * deletes. Transaction ids do not tell the order of commits, so every put comes before every
 * eviction.
 */
public record Batch(List<Change> changes, Set<String> deletes) {
  public static final Batch EMPTY = new Batch(List.of(), Set.of());

  public boolean isEmpty() {
    return changes.isEmpty() && deletes.isEmpty();
  }

  public boolean writes() {
    return changes.stream().anyMatch(change -> change.kind() == Change.Kind.WRITE);
  }

  /** Each key that an L1 may hold, once, the deleted ones first. */
  public Collection<String> keys() {
    if (changes.isEmpty()) {
      return deletes;
    }
    Set<String> keys = new LinkedHashSet<>(deletes);
    for (Change change : changes) {
      if (change.kind() != Change.Kind.BLOOM) {
        keys.add(change.key());
      }
    }
    return keys;
  }
}
