package dev.unstale.client;

import org.jspecify.annotations.Nullable;

/**
 * A key's life in the process between two evictions. A search that began after the slot was opened
 * may leave its result here. An eviction closes the slot for good, which voids those searches and
 * keeps later readers from joining them.
 */
final class Slot<V> {

  final Address<?> address;

  private volatile @Nullable Known<V> known;
  private volatile boolean closed;
  private volatile long nextRefreshAt = Ticker.NEVER;
  private @Nullable Flight<V> flight;

  Slot(Address<?> address) {
    this.address = address;
  }

  @Nullable Known<V> known() {
    return known;
  }

  boolean isClosed() {
    return closed;
  }

  /**
   * The flight under way, which is the candidate if there was none. Null if the slot has closed, or
   * no longer holds what the caller saw.
   */
  @SuppressWarnings("ReferenceEquality") // Asks whether it was replaced, not whether it differs.
  synchronized @Nullable Flight<V> board(Flight<V> candidate, @Nullable Known<V> seen) {
    if (closed || known != seen) {
      return null;
    }
    if (flight == null) {
      flight = candidate;
    }
    return flight;
  }

  /** Ends a flight, and closes the slot if that leaves it empty. False if it had ended already. */
  synchronized boolean land(Flight<V> ended, @Nullable Known<V> result) {
    if (!ended.equals(flight)) {
      return false;
    }
    flight = null;
    if (result != null && !closed) {
      known = result;
    }
    if (known == null) {
      closed = true;
    }
    return true;
  }

  /** Returns what the slot held. */
  synchronized @Nullable Known<V> close() {
    Known<V> last = known;
    closed = true;
    known = null;
    return last;
  }

  /** True for about one caller in each pause; the flight, not this, makes a refresh single. */
  boolean takeRefreshTurn(long now, long pause) {
    if (now < nextRefreshAt) {
      return false;
    }
    nextRefreshAt = now + pause;
    return true;
  }
}
