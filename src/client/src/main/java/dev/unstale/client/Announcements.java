package dev.unstale.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.unstale.protocol.StreamEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** What the relay has announced, applied to every L1 of the process. */
final class Announcements {

  private static final List<String> EVERYTHING = List.of("");

  private final Cache<Level1<?>, Boolean> levels = Caffeine.newBuilder().weakKeys().build();
  private volatile long upto = Ticker.NEVER;
  private volatile List<String> sweeping = List.of();

  void subscribe(Level1<?> level) {
    levels.put(level, true);
  }

  /** The local time before which every commit has reached every L1. */
  long upto() {
    return upto;
  }

  boolean isSweeping(Address<?> address) {
    return address.isUnder(sweeping);
  }

  /** Applies an entry that follows the last. {@code upto} moves only once its keys are gone. */
  void apply(StreamEntry entry, long localUpto) {
    // Nothing is kept under a prefix while it is swept, so each is searched for only once.
    List<String> begun = new ArrayList<>(entry.prefixes());
    begun.removeAll(sweeping);
    sweeping = entry.prefixes();
    if (!begun.isEmpty()) {
      evictUnder(begun);
    }
    evict(entry.keys());
    upto = Math.max(upto, localUpto);
  }

  /** Drops everything, since announcements may have been missed. */
  void reset() {
    sweeping = List.of();
    evictUnder(EVERYTHING);
  }

  void evict(Collection<String> redisKeys) {
    for (Level1<?> level : levels.asMap().keySet()) {
      redisKeys.forEach(level::evict);
    }
  }

  private void evictUnder(List<String> prefixes) {
    levels.asMap().keySet().forEach(level -> level.evictUnder(prefixes));
  }
}
