package dev.unstale.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.StoredEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Looks for values in Redis, and decides from what it sees who has a hit, who loads, who waits. */
final class Finder<V> {

  /** How often an attempt tries to take a key that others keep changing. */
  private static final int MAX_CONTESTS = 4;

  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(1).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(50).toNanos();
  private static final int MAX_OVERDUE_LEASES = 1_000;

  private final Parts<V> parts;
  private final Policy<V> policy;
  private final Freshness<V> freshness;
  private final Counters counters;

  /** Leases that outlasted a wait. Their holders may be dead, so nobody waits for them again. */
  private final Cache<String, Boolean> overdue =
      Caffeine.newBuilder().maximumSize(MAX_OVERDUE_LEASES).build();

  Finder(Parts<V> parts) {
    this.parts = parts;
    this.policy = parts.policy();
    this.freshness = parts.freshness();
    this.counters = parts.counters();
  }

  /** Returns once no attempt needs another look, and either one can load or all are done. */
  void advance(List<? extends Attempt<?, V>> attempts, long deadline) throws InterruptedException {
    long pause = FIRST_PAUSE_NANOS;
    while (true) {
      List<Attempt<?, V>> next = at(Attempt.Step.LOOK, attempts);
      if (next.isEmpty()) {
        next = at(Attempt.Step.WAIT, attempts);
        if (next.isEmpty() || !at(Attempt.Step.LOAD, attempts).isEmpty()) {
          return;
        }
        TimeUnit.NANOSECONDS.sleep(pause);
        pause = Math.min(pause * 3 / 2, LONGEST_PAUSE_NANOS);
      }
      for (int from = 0; from < next.size(); ) {
        int to = Math.min(next.size(), from + parts.level2().keysPerLook());
        look(next.subList(from, to), deadline);
        from = to;
      }
    }
  }

  private void look(List<Attempt<?, V>> attempts, long deadline) {
    List<Sighting> sightings;
    try {
      sightings = parts.level2().look(attempts);
    } catch (RedisFailure e) {
      counters.redisErrors.increment();
      for (Attempt<?, V> attempt : attempts) {
        attempt.holdsKey = false;
        attempt.step = Attempt.Step.LOAD;
      }
      return;
    }
    long now = parts.ticker().now();
    for (int i = 0; i < attempts.size(); i++) {
      Attempt<?, V> attempt = attempts.get(i);
      Sighting seen = sightings.get(i);
      attempt.keep &= !seen.swept();
      attempt.fence = seen.fence();
      attempt.step =
          policy.pushed() ? judgePushed(attempt, seen, now) : judge(attempt, seen, now, deadline);
    }
  }

  private Attempt.Step judgePushed(Attempt<?, V> attempt, Sighting seen, long now) {
    byte[] bytes = seen.bytes();
    // An entry is what a filled cache of this name left; a lax codec would take it for a value.
    V value =
        bytes == null || !attempt.keep || !StoredEntry.tokenOf(bytes).isEmpty()
            ? null
            : parts.codec().decode(bytes);
    if (value == null || !isTrusted(attempt, Optional.of(value), seen.upto(), now)) {
      return Attempt.Step.LOAD;
    }
    Known<V> known = known(attempt, Optional.of(value), seen.upto(), now, now);
    if (attempt.refreshes && known.isDue(parts.announcements().upto(), now)) {
      attempt.current = known;
      return Attempt.Step.LOAD;
    }
    return hit(attempt, known);
  }

  private Attempt.Step judge(Attempt<?, V> attempt, Sighting seen, long now, long deadline) {
    byte[] bytes = seen.bytes();
    StoredEntry entry = bytes == null ? null : StoredEntry.parse(bytes);
    attempt.holdsKey = entry != null && entry.token().equals(attempt.token);
    attempt.tagTokens = seen.tagTokens();
    attempt.lacksTags = seen.tagTokens() == null;
    attempt.seenAtMillis = seen.clock().toRedis(now);
    attempt.replaces = null;
    boolean offered = attempt.offersLease;
    attempt.offersLease = true;
    if (attempt.holdsKey) {
      serveWaiters(attempt, now);
      return attempt.lacksTags ? contest(attempt, seen) : Attempt.Step.LOAD;
    }
    attempt.claim = null;
    if (!attempt.keep) {
      return Attempt.Step.LOAD;
    }
    if (bytes == null && !offered) {
      return contest(attempt, seen);
    }
    if (entry == null) {
      return replace(attempt, seen, bytes == null ? "" : StoredEntry.tokenOf(bytes));
    }
    return entry.kind() == StoredEntry.Kind.LEASE
        ? judgeLease(attempt, seen, entry.token(), now >= deadline)
        : judgeValue(attempt, seen, entry, now);
  }

  /** Readers with nothing in L1 would wait for a refresh, so they get the value that it renews. */
  private void serveWaiters(Attempt<?, V> attempt, long now) {
    Known<V> current = attempt.current;
    Known<V> local = attempt.slot.known();
    if (attempt.claim != null
        && current != null
        && (local == null || !freshness.isUsable(local, attempt.uptoBefore, now))) {
      attempt.cached = false;
      parts.level1().land(attempt.slot, attempt.flight, current);
      attempt.flight.land(current::value);
    }
  }

  private Attempt.Step judgeLease(
      Attempt<?, V> attempt, Sighting seen, String token, boolean outOfTime) {
    if (attempt.second || !attempt.wantsLease || overdue.getIfPresent(token) != null) {
      return Attempt.Step.LOAD;
    }
    if (parts.tokens().issued(token)) {
      // This process's own, and no flight to join: it was voided, or left behind by a timeout.
      return replace(attempt, seen, token);
    }
    if (outOfTime) {
      // Taking the lease over would void every fill of a loader that is slower than the wait.
      if (attempt.waited) {
        overdue.put(token, true);
      }
      return Attempt.Step.LOAD;
    }
    if (!attempt.waited) {
      attempt.waited = true;
      counters.waits.increment();
    }
    return Attempt.Step.WAIT;
  }

  private Attempt.Step judgeValue(
      Attempt<?, V> attempt, Sighting seen, StoredEntry entry, long now) {
    if (!entry.tagTokens().equals(seen.tagTokens())) {
      return replace(attempt, seen, entry.token());
    }
    long loadedAt = seen.clock().toLocal(entry.loadedAtMillis(), now);
    long asOf = Math.max(loadedAt, seen.upto());
    if (entry.schema() != policy.schemaVersion()) {
      // The other release keeps its entry for as long as it could serve it.
      return freshness.isFresh(asOf, now)
          ? Attempt.Step.LOAD
          : replace(attempt, seen, entry.token());
    }
    boolean present = entry.kind() == StoredEntry.Kind.VALUE;
    Optional<V> value =
        present ? Optional.ofNullable(parts.codec().decode(entry.payload())) : Optional.empty();
    if (value.isPresent() != present || !isTrusted(attempt, value, asOf, now)) {
      return replace(attempt, seen, entry.token());
    }
    Known<V> known = known(attempt, value, asOf, loadedAt, now);
    if (now >= known.expiresAt()) {
      return replace(attempt, seen, entry.token());
    }
    if (attempt.refreshes && mayClaim(attempt, seen, entry, known, now)) {
      attempt.claim = entry;
      attempt.current = known;
      return contest(attempt, seen);
    }
    return hit(attempt, known);
  }

  private boolean mayClaim(
      Attempt<?, V> attempt, Sighting seen, StoredEntry entry, Known<V> known, long now) {
    return known.isDue(parts.announcements().upto(), now)
        && attempt.contests == 0
        && !seen.writeRefused()
        && now - seen.clock().toLocal(entry.claimedAtMillis(), now) > policy.leaseTime().toNanos();
  }

  private boolean isTrusted(Attempt<?, V> attempt, Optional<V> value, long asOf, long now) {
    if (freshness.isFresh(asOf, now) && !parts.ownWrites().isOlder(attempt.address, asOf, now)) {
      return true;
    }
    parts.lastKnown().remember(attempt.address.name(), value, asOf);
    return false;
  }

  private Known<V> known(
      Attempt<?, V> attempt, Optional<V> value, long asOf, long bornAt, long now) {
    return freshness.read(attempt.address.name(), value, asOf, bornAt, attempt.uptoBefore, now);
  }

  private Attempt.Step hit(Attempt<?, V> attempt, Known<V> known) {
    attempt.found = known;
    parts.lastKnown().remember(attempt.address.name(), known);
    parts.level1().land(attempt.slot, attempt.flight, known);
    attempt.end(known::value);
    return Attempt.Step.DONE;
  }

  private Attempt.Step replace(Attempt<?, V> attempt, Sighting seen, String token) {
    attempt.replaces = token;
    attempt.current = null;
    return contest(attempt, seen);
  }

  private Attempt.Step contest(Attempt<?, V> attempt, Sighting seen) {
    if (!attempt.wantsLease) {
      return Attempt.Step.LOAD;
    }
    // A full Redis refuses SET NX even for a key that exists, so only a second refusal counts.
    if (seen.writeRefused() && attempt.contests > 0) {
      counters.redisErrors.increment();
      return Attempt.Step.LOAD;
    }
    return ++attempt.contests > MAX_CONTESTS ? Attempt.Step.LOAD : Attempt.Step.LOOK;
  }

  private List<Attempt<?, V>> at(Attempt.Step step, List<? extends Attempt<?, V>> attempts) {
    List<Attempt<?, V>> found = new ArrayList<>(0);
    for (Attempt<?, V> attempt : attempts) {
      if (attempt.step == step) {
        found.add(attempt);
      }
    }
    return found;
  }
}
