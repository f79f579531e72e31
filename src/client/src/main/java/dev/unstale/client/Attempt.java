package dev.unstale.client;

import dev.unstale.protocol.StoredEntry;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One thread's search for one key's value: in Redis first, then perhaps from the loader. */
final class Attempt<K, V> {

  /** What the search needs next. */
  enum Step {
    LOOK,
    WAIT,
    LOAD,
    DONE
  }

  final Address<K> address;
  final Slot<V> slot;
  final Flight<V> flight;
  final String token;

  /** The stream's {@code upto} before the search began. */
  final long uptoBefore;

  Step step = Step.LOOK;

  /** Whether the result goes to the slot, where other readers see it. */
  boolean cached = true;

  /** False once a sweep is seen to cover the key: Redis is not believed, and L1 keeps nothing. */
  boolean keep = true;

  /** Whether to load a value that is due, though it may still be served. */
  boolean refreshes;

  /** That value, which answers the read if the load fails. */
  @Nullable Known<V> current;

  /** Whether it runs beside a search of this process that seems to hang. */
  boolean second;

  /** Whether {@code staleIfError} applies. */
  boolean mayBeStale = true;

  /** The value, if Redis had it. */
  @Nullable Known<V> found;

  /** Why its load failed or was turned away. */
  @Nullable RuntimeException failure;

  boolean waited;
  int contests;

  // What the next look writes.
  boolean wantsLease;
  boolean offersLease = true;
  boolean lacksTags;
  @Nullable String replaces;
  @Nullable StoredEntry claim;

  // What the last look saw.
  boolean holdsKey;
  @Nullable String tagTokens;
  long fence = Sighting.NO_FENCE;
  long seenAtMillis;

  private @Nullable Supplier<Optional<V>> outcome;

  Attempt(Address<K> address, Slot<V> slot, Flight<V> flight, String token, long uptoBefore) {
    this.address = address;
    this.slot = slot;
    this.flight = flight;
    this.token = token;
    this.uptoBefore = uptoBefore;
  }

  /** Ends the search for this thread and for those who wait; null leaves them to themselves. */
  void end(@Nullable Supplier<Optional<V>> result) {
    end(result, true);
  }

  /** The same, where a result that is not shared also leaves the waiters to themselves. */
  void end(@Nullable Supplier<Optional<V>> result, boolean shared) {
    step = Step.DONE;
    outcome = result;
    flight.land(shared ? result : null);
  }

  /** Returns the value, or throws what the loader threw. */
  Optional<V> result() {
    return Objects.requireNonNull(outcome).get();
  }
}
