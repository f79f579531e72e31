package dev.unstale.client;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A miss, with the right to load the key. It holds the lease and a place in the bulkhead, and other
 * readers wait for it, so always end it: by {@link #complete} or {@link #close}, on any thread.
 */
public final class Fill<V> implements Lookup<V>, AutoCloseable {

  private final Attempt<?, V> attempt;
  private final Filler<V>.Load load;

  Fill(Attempt<?, V> attempt, Filler<V>.Load load) {
    this.attempt = attempt;
    this.load = load;
  }

  /**
   * Caches a value that was read after the lookup, unless the key has been evicted since. Does
   * nothing if this fill has ended.
   *
   * @param value null if the key has no value
   */
  public void complete(@Nullable V value) {
    load.complete(List.of(Optional.ofNullable(value)));
  }

  /** Abandons the fill unless it is complete: nothing is cached, and the next reader loads. */
  @Override
  public void close() {
    load.abandon();
  }

  @Nullable V call(Callable<@Nullable V> loader) throws Exception {
    return load.call(loader);
  }

  /** Ends the fill with a loader's failure, which waiting readers share, or a value to serve. */
  Optional<V> fail(RuntimeException failure) {
    load.fail(failure);
    return attempt.result();
  }
}
