package dev.unstale.chaos;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** When each version of each item was known to have committed. */
final class History {
  private final Map<Item, NavigableMap<Long, Long>> millisByVersion = new HashMap<>();

  synchronized void committed(Item item, long version, long millis) {
    versions(item).put(version, millis);
  }

  /**
   * How long the value had been replaced when the read began, less its loader's time, which the
   * bound does not cover. A writer hears of its commit only afterwards, so this never overstates.
   */
  synchronized long stalenessMillis(Read read) {
    Map.Entry<Long, Long> next = versions(read.item()).higherEntry(read.value().version());
    return next == null
        ? 0
        : Math.max(0, read.startMillis() - next.getValue() - read.value().loadMillis());
  }

  private NavigableMap<Long, Long> versions(Item item) {
    return millisByVersion.computeIfAbsent(item, unused -> new TreeMap<>());
  }
}
