package dev.unstale.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts searches for keys, so that the process runs one for each key at a time. */
final class Searches<V> {

  private final Parts<V> parts;
  private final Finder<V> finder;
  private final Filler<V> filler;

  Searches(Parts<V> parts) {
    this.parts = parts;
    this.finder = new Finder<>(parts);
    this.filler = new Filler<>(parts);
  }

  Finder<V> finder() {
    return finder;
  }

  Filler<V> filler() {
    return filler;
  }

  boolean isUsable(Known<V> known, long upto) {
    return parts.freshness().isUsable(known, upto, parts.ticker().now());
  }

  /** Whether this thread must cache nothing, and may read only what {@link #mayRead} allows. */
  boolean isConfined() {
    return parts.nesting().isInLoader() || parts.ownWrites().isWriting();
  }

  boolean mayRead(Address<?> address) {
    return !parts.nesting().isInLoader() && !parts.ownWrites().hasChanged(address);
  }

  /** A search that this thread leads, or null if another is under way. */
  <K> @Nullable Attempt<K, V> tryLead(Address<K> address, Slot<V> slot) {
    Flight<V> flight = new Flight<>();
    return flight.equals(slot.board(flight, slot.known())) ? attempt(address, slot, flight) : null;
  }

  <K> Attempt<K, V> attempt(Address<K> address, Slot<V> slot, Flight<V> flight) {
    Attempt<K, V> attempt =
        new Attempt<>(address, slot, flight, parts.tokens().next(), parts.announcements().upto());
    // Read after the slot was opened, so that a sweep either shows here or closes the slot.
    attempt.keep = !parts.announcements().isSweeping(address);
    attempt.wantsLease = !parts.policy().pushed();
    parts.lastKnown().remember(address.name(), slot.known());
    return attempt;
  }

  /** A search beside one of this process that seems to hang. */
  <K> Attempt<K, V> second(Address<K> address, Slot<V> slot, Flight<V> flight) {
    Attempt<K, V> attempt = attempt(address, slot, flight);
    attempt.second = true;
    return attempt;
  }

  /** A search that takes no lease, and whose result no other reader sees. */
  <K> Attempt<K, V> readOnly(Address<K> address) {
    Slot<V> unlisted = new Slot<>(address);
    unlisted.close();
    Attempt<K, V> attempt = attempt(address, unlisted, new Flight<>());
    attempt.cached = false;
    attempt.wantsLease = false;
    return attempt;
  }

  /** The same, straight from the loader. */
  <K> Attempt<K, V> uncached(Address<K> address, boolean mayBeStale) {
    Attempt<K, V> attempt = readOnly(address);
    attempt.mayBeStale = mayBeStale;
    attempt.step = Attempt.Step.LOAD;
    return attempt;
  }

  /** The value in either level, with no lease taken and nothing cached. */
  Lookup.@Nullable Hit<V> peek(Address<?> address, Counters counters) throws InterruptedException {
    if (!mayRead(address)) {
      return null;
    }
    long upto = parts.announcements().upto();
    Known<V> known = parts.level1().find(address.key());
    if (known != null && isUsable(known, upto)) {
      counters.hit(counters.l1Hits, known.value());
      return new Lookup.Hit<>(known.value());
    }
    Attempt<?, V> attempt = readOnly(address);
    finder.advance(List.of(attempt), Ticker.NEVER);
    if (attempt.found == null) {
      return null;
    }
    counters.hit(counters.l2Hits, attempt.found.value());
    return new Lookup.Hit<>(attempt.found.value());
  }

  /** Whether the slot's value is due, and this reader is the one to see to that. */
  boolean takeRefreshTurn(Slot<V> slot, Known<V> known, long upto) {
    long now = parts.ticker().now();
    return known.isDue(upto, now) && slot.takeRefreshTurn(now, parts.freshness().refreshPause());
  }

  long deadline() {
    return parts.ticker().now() + parts.policy().maxWait().toNanos();
  }
}
