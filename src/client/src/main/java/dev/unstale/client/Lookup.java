package dev.unstale.client;

import java.util.Optional;

/** What {@link UnstaleCache#lookup} found: a {@link Hit}, or a {@link Fill} to be completed. */
public sealed interface Lookup<V> permits Lookup.Hit, Fill {

  /**
   * The cache has the answer.
   *
   * @param value empty if the key is known to have no value
   */
  record Hit<V>(Optional<V> value) implements Lookup<V> {}
}
