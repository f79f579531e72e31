package dev.unstale.client;

import org.jspecify.annotations.Nullable;

/** Reads one value from the database. */
@FunctionalInterface
public interface Loader<K, V> {

  /**
   * Returns the committed value, or null if there is none. It must read a snapshot taken after this
   * call began, as any statement does under READ COMMITTED. So whatever it asks of a cache is
   * loaded afresh.
   */
  @Nullable V load(K key) throws Exception;
}
