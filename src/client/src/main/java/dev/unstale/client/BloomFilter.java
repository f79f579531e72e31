package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.BloomFormat;
import dev.unstale.protocol.BloomHash;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * A Bloom filter in Redis, which {@code unstale bloom rebuild} creates and the outbox feeds. It is
 * thread-safe.
 *
 * <p>It never denies an item that committed more than {@code maxStaleness} ago. While the filter is
 * missing or behind, or Redis fails, every item might be there.
 */
public final class BloomFilter {
  private final String name;
  private final BloomBitmap bitmap;
  private final RecentAdds recentAdds;

  BloomFilter(String name, Shared shared, RecentAdds recentAdds) {
    this.name = BloomFormat.checkName(name);
    this.bitmap = new BloomBitmap(name, shared);
    this.recentAdds = recentAdds;
  }

  /** False if the item is surely absent. It takes one round trip, and never fails. */
  public boolean mightContain(String item) {
    return !retainPossible(List.of(item), Function.identity()).isEmpty();
  }

  /**
   * Adds an item in the connection's transaction. Its bits are also set at once, so that no reader
   * has to wait for the relay; after a rollback the item is merely a false positive.
   *
   * @throws IllegalArgumentException if the item is over 64 KB, or PostgreSQL cannot store it
   */
  public void add(Connection connection, String item) throws SQLException {
    Outbox.bloomAdd(connection, name, Checks.evictable(item));
    BloomHash hash = BloomHash.of(item);
    recentAdds.remember(name, hash);
    bitmap.tryToSet(hash);
  }

  /** Those of the keys whose items might be there, found in one round trip. */
  <K> List<K> retainPossible(List<K> keys, Function<? super K, String> itemOf) {
    if (keys.isEmpty()) {
      return keys;
    }
    List<byte[]> items = keys.stream().map(key -> itemOf.apply(key).getBytes(UTF_8)).toList();
    List<BloomHash> hashes = items.stream().map(BloomHash::of).toList();
    BitSet absent = bitmap.findAbsent(hashes);
    List<K> possible = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (!absent.get(i)
          || items.get(i).length > BloomHash.MAX_ITEM_BYTES
          || recentAdds.contains(name, hashes.get(i))) {
        possible.add(keys.get(i));
      }
    }
    return possible;
  }
}
