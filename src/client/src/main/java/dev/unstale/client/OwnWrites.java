package dev.unstale.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets the process read its own writes before the relay has applied them, and keeps a thread from
 * caching what its open transaction sees.
 */
final class OwnWrites {

  private static final int MAX_MARKS = 100_000;
  private static final int KEYS_PER_TRIP = 1_000;

  /** Caffeine does not renew an entry's life when it is written again within this time. */
  private static final Duration EXPIRY_TOLERANCE = Duration.ofSeconds(1);

  private final Nodes nodes;
  private final Announcements announcements;
  private final Ticker ticker;
  private final long maxStaleness;

  @SuppressWarnings("ThreadLocalUsage") // Each client has its own, and an application has one.
  private final ThreadLocal<@Nullable List<Transaction>> transactions = new ThreadLocal<>();

  /** When each key or tag changed that is not known to be deleted from Redis. */
  private final Cache<String, Long> marks;

  private volatile long lastMarkedAt = Ticker.NEVER;

  OwnWrites(Nodes nodes, Announcements announcements, Duration maxStaleness, Ticker ticker) {
    this.nodes = nodes;
    this.announcements = announcements;
    this.ticker = ticker;
    this.maxStaleness = maxStaleness.toNanos();
    this.marks =
        Caffeine.newBuilder()
            .ticker(ticker::now)
            .expireAfterWrite(maxStaleness.plus(EXPIRY_TOLERANCE))
            .maximumSize(MAX_MARKS)
            .build();
  }

  /** Whether this thread may be inside a transaction that has written. */
  boolean isWriting() {
    return transactions.get() != null && !open().isEmpty();
  }

  boolean hasChanged(Address<?> address) {
    return open().stream().anyMatch(transaction -> transaction.hasChanged(address));
  }

  /** Whether a value that Redis vouches for as of some time is older than a write of our own. */
  boolean isOlder(Address<?> address, long asOf, long now) {
    return now - lastMarkedAt <= maxStaleness
        && address.anyKey(key -> asOf < marks.asMap().getOrDefault(key, Ticker.NEVER));
  }

  /** Takes note of outbox rows that were just written. */
  void wrote(Connection handle, List<Change> changes, Change wholeCache) throws SQLException {
    Connection connection = Transaction.behind(handle);
    for (Transaction transaction : open()) {
      if (transaction.connection.equals(connection)) {
        transaction.add(changes, wholeCache);
        return;
      }
    }
    if (Transaction.isOpen(connection)) {
      begin(connection, false).add(changes, wholeCache);
    } else {
      evict(changes);
    }
  }

  Transaction begin(Connection connection, boolean managed) {
    Transaction transaction = new Transaction(connection, managed);
    List<Transaction> all = new ArrayList<>(open());
    all.add(transaction);
    transactions.set(all);
    return transaction;
  }

  void end(Transaction transaction) {
    List<Transaction> rest =
        new ArrayList<>(Objects.requireNonNullElse(transactions.get(), List.of()));
    rest.remove(transaction);
    transactions.set(rest.isEmpty() ? null : rest);
  }

  /** Evicts committed changes, from Redis first, or L1 would refill from it. Never throws. */
  void evict(List<Change> changes) {
    Objects.requireNonNullElse(transactions.get(), List.<Transaction>of()).stream()
        .filter(Transaction::hasEnded)
        .forEach(transaction -> transaction.forget(changes));
    for (int from = 0; from < changes.size(); from += KEYS_PER_TRIP) {
      List<Change> page = changes.subList(from, Math.min(from + KEYS_PER_TRIP, changes.size()));
      boolean deleted = delete(page.stream().filter(Change::delete).toList());
      evictLocally(page, change -> !deleted || !change.delete());
    }
  }

  /** This thread's transactions, less those that ended unseen, which may have committed. */
  private List<Transaction> open() {
    for (Transaction transaction :
        Objects.requireNonNullElse(transactions.get(), List.<Transaction>of())) {
      if (transaction.hasEnded()) {
        end(transaction);
        evictLocally(transaction.changes(), change -> true);
      }
    }
    return Objects.requireNonNullElse(transactions.get(), List.of());
  }

  private void evictLocally(List<Change> changes, Predicate<Change> stillInRedis) {
    long now = ticker.now();
    for (Change change : changes) {
      if (stillInRedis.test(change)) {
        lastMarkedAt = now;
        marks.put(change.redisKey(), now);
      }
    }
    announcements.evict(changes.stream().map(Change::redisKey).toList());
  }

  private boolean delete(List<Change> changes) {
    if (changes.isEmpty()) {
      return true;
    }
    try {
      Trip trip = nodes.trip();
      List<Leg.Answer> answers = new ArrayList<>();
      for (Change change : changes) {
        answers.add(trip.write(change.redisKey(), Command.of("UNLINK", change.redisKey())));
      }
      trip.run();
      return answers.stream().noneMatch(Leg.Answer::isError);
    } catch (RedisFailure e) {
      return false;
    }
  }
}
