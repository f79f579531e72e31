package dev.unstale.client;

import java.util.Map;
import java.util.Set;

/** Reads several values from the database at once, under the same rule as a {@link Loader}. */
@FunctionalInterface
public interface BulkLoader<K, V> {

  /** Returns the values of at most 1,000 keys. A key that is left out has no value. */
  Map<K, V> loadAll(Set<K> keys) throws Exception;
}
