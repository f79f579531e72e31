package dev.unstale.client;

import dev.unstale.protocol.BloomHash;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The items that this process last added to its Bloom filters. Their bits can be missing from Redis
 * until the relay has caught up: Redis may have been away, rolled back, or given a rebuilt filter.
 */
final class RecentAdds {
  private static final int MAX_ITEMS = 50_000;

  private record Add(String filter, BloomHash hash) {}

  private final Set<Add> oldestFirst = new LinkedHashSet<>();

  synchronized void remember(String filter, BloomHash hash) {
    Add add = new Add(filter, hash);
    oldestFirst.remove(add);
    oldestFirst.add(add);
    if (oldestFirst.size() > MAX_ITEMS) {
      oldestFirst.remove(oldestFirst.iterator().next());
    }
  }

  synchronized boolean contains(String filter, BloomHash hash) {
    return oldestFirst.contains(new Add(filter, hash));
  }
}
