package dev.unstale.client;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.StoredEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Lets loads through the bulkhead, and caches what they return if nothing has overtaken them. */
final class Filler<V> {

  private static final byte[] DELETE = {};

  private final Parts<V> parts;
  private final Policy<V> policy;
  private final Counters counters;
  private final Bulkhead bulkhead;

  Filler(Parts<V> parts) {
    this.parts = parts;
    this.policy = parts.policy();
    this.counters = parts.counters();
    this.bulkhead = new Bulkhead(policy);
  }

  /** Admits one call of a loader. If it is refused, this fails the attempts and returns null. */
  @Nullable Load admit(List<? extends Attempt<?, V>> attempts) throws InterruptedException {
    try {
      return new Load(attempts, bulkhead.enter());
    } catch (OverloadedException e) {
      counters.rejections.increment();
      fail(attempts, e, true);
      return null;
    }
  }

  /** Ends with no result whichever of these attempts are not done. */
  void abandon(List<? extends Attempt<?, V>> attempts) {
    List<Attempt<?, V>> open = new ArrayList<>(0);
    for (Attempt<?, V> attempt : attempts) {
      if (attempt.step != Attempt.Step.DONE) {
        open.add(attempt);
      }
    }
    release(open);
    open.forEach(attempt -> attempt.end(null));
  }

  /** One call of a loader, which ends once. */
  final class Load {
    private final List<? extends Attempt<?, V>> attempts;
    private final Runnable leave;
    private final long startedAt = parts.ticker().now();
    private final AtomicBoolean ended = new AtomicBoolean();

    private Load(List<? extends Attempt<?, V>> attempts, Runnable leave) {
      this.attempts = attempts;
      this.leave = leave;
    }

    <T extends @Nullable Object> T call(Callable<T> loader) throws Exception {
      return parts.nesting().call(policy.name(), attempts, loader);
    }

    /** Takes one value for each attempt. */
    void complete(List<Optional<V>> values) {
      end(() -> store(attempts, values, startedAt));
    }

    /** False if the load had ended already. */
    boolean fail(RuntimeException failure) {
      return end(
          () -> {
            counters.loadFailures.increment();
            Filler.this.fail(attempts, failure, attempts.size() == 1);
          });
    }

    void abandon() {
      end(() -> {});
    }

    private boolean end(Runnable outcome) {
      if (!ended.compareAndSet(false, true)) {
        return false;
      }
      leave.run();
      counters.loads.increment();
      counters.loadNanos.add(parts.ticker().now() - startedAt);
      try {
        outcome.run();
      } finally {
        Filler.this.abandon(attempts);
      }
      return true;
    }
  }

  private void store(
      List<? extends Attempt<?, V>> attempts, List<Optional<V>> values, long startedAt) {
    List<Level2.Swap> swaps = new ArrayList<>(attempts.size());
    Set<Attempt<?, ?>> refused = new HashSet<>();
    for (int i = 0; i < attempts.size(); i++) {
      Attempt<?, V> attempt = attempts.get(i);
      if (isBehindFence(attempt, values.get(i))) {
        refused.add(attempt);
      }
      if (attempt.holdsKey) {
        swaps.add(refused.contains(attempt) ? deletion(attempt) : fill(attempt, values.get(i)));
      }
    }
    swap(swaps, refused::add);
    long now = parts.ticker().now();
    for (int i = 0; i < attempts.size(); i++) {
      Attempt<?, V> attempt = attempts.get(i);
      Known<V> known =
          parts.freshness().loaded(attempt.address.name(), values.get(i), startedAt, now);
      land(attempt, known, refused.contains(attempt), now);
    }
  }

  private void land(Attempt<?, V> attempt, Known<V> known, boolean refused, long now) {
    if (refused || (attempt.keep && attempt.cached && attempt.slot.isClosed())) {
      counters.refusedFills.increment();
    } else if (attempt.current != null) {
      counters.refreshes.increment();
    }
    if (attempt.cached && !refused) {
      parts.lastKnown().remember(attempt.address.name(), known);
    }
    if (refused || !attempt.keep || now >= known.expiresAt()) {
      parts.level1().close(attempt.slot);
    }
    parts.level1().land(attempt.slot, attempt.flight, known);
    attempt.end(known::value);
  }

  /** A lagging replica's "no such row" carries no version, so any fence refuses it. */
  private boolean isBehindFence(Attempt<?, V> attempt, Optional<V> value) {
    ToLongFunction<? super V> versionOf = policy.versionOf();
    return versionOf != null
        && attempt.fence != Sighting.NO_FENCE
        && (value.isEmpty() || versionOf.applyAsLong(value.get()) < attempt.fence);
  }

  private Level2.Swap fill(Attempt<?, V> attempt, Optional<V> value) {
    long ttlMillis = Policy.jittered(policy.ttlOf(value).toMillis());
    byte[] payload = value.map(parts.codec()::encode).orElse(null);
    if (attempt.tagTokens == null || ttlMillis == 0 || (value.isPresent() && payload == null)) {
      return deletion(attempt);
    }
    StoredEntry entry =
        StoredEntry.loaded(
            attempt.token,
            attempt.seenAtMillis,
            policy.schemaVersion(),
            attempt.tagTokens,
            payload);
    return new Level2.Swap(attempt, entry.toBytes(), ttlMillis);
  }

  /** Waiters must not share a failure that another key may have caused. */
  void fail(List<? extends Attempt<?, V>> attempts, RuntimeException failure, boolean shared) {
    release(attempts);
    long now = parts.ticker().now();
    for (Attempt<?, V> attempt : attempts) {
      attempt.failure = failure;
      Known<V> current = attempt.current;
      if (current != null
          && !(attempt.cached && attempt.slot.isClosed())
          && parts.freshness().isUsable(current, attempt.uptoBefore, now)) {
        attempt.end(current::value);
        continue;
      }
      Lookup.Hit<V> stale =
          attempt.mayBeStale ? parts.lastKnown().recall(attempt.address.name(), now) : null;
      attempt.end(
          () -> {
            if (stale == null) {
              throw failure;
            }
            counters.staleServed.increment();
            return stale.value();
          },
          shared);
    }
  }

  /** Gives up leases, and claims to refresh, so that the next reader need not wait. */
  private void release(List<? extends Attempt<?, V>> attempts) {
    List<Level2.Swap> swaps = new ArrayList<>(0);
    for (Attempt<?, V> attempt : attempts) {
      if (attempt.holdsKey) {
        StoredEntry claim = attempt.claim;
        swaps.add(
            claim == null
                ? deletion(attempt)
                : new Level2.Swap(attempt, claim.toBytes(), Level2.KEEP_TTL));
      }
    }
    swap(swaps, attempt -> {});
    attempts.forEach(attempt -> parts.level1().land(attempt.slot, attempt.flight, null));
  }

  /** When Redis fails, nothing counts as refused: the stream and the freshness rule guard L1. */
  private void swap(List<Level2.Swap> swaps, Consumer<Attempt<?, ?>> onRefused) {
    try {
      List<Boolean> stored = swaps.isEmpty() ? List.of() : parts.level2().swap(swaps);
      for (int i = 0; i < stored.size(); i++) {
        if (!stored.get(i)) {
          onRefused.accept(swaps.get(i).attempt());
        }
      }
    } catch (RedisFailure e) {
      counters.redisErrors.increment();
    }
  }

  private static Level2.Swap deletion(Attempt<?, ?> attempt) {
    return new Level2.Swap(attempt, DELETE, Level2.KEEP_TTL);
  }
}
