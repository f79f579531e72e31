package dev.unstale.relay.monitor;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A target's figures for a scrape, however slow their server is.
 *
 * <p>Only a scrape starts a query, so a relay that nobody watches costs the database nothing. At
 * most one query runs, and at most one starts per {@link #PATIENCE}. Scrapes wait for it only that
 * long from its start, and then make do with the previous answer.
 */
final class RecentFigures<T> {
  static final Duration PATIENCE = Duration.ofSeconds(1);
  static final Duration MAX_AGE = Duration.ofSeconds(90);

  private static final Logger LOG = LoggerFactory.getLogger(RecentFigures.class);

  private record Query(long startedNanos, CountDownLatch done) {}

  private record Answer<T>(long askedNanos, T figures) {}

  private final Callable<T> source;
  private final LongSupplier nanoClock;
  private @Nullable Query latest;
  private volatile @Nullable Answer<T> answer;

  RecentFigures(Callable<T> source, LongSupplier nanoClock) {
    this.source = source;
    this.nanoClock = nanoClock;
  }

  /** Empty when the last query failed, or the last answer is too old to pass for current. */
  Optional<T> get() {
    Query query = currentQuery();
    try {
      long patienceLeft = PATIENCE.toNanos() - since(query.startedNanos());
      if (!query.done().await(patienceLeft, TimeUnit.NANOSECONDS)) {
        LOG.debug("A server is slow to give the figures for /metrics");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return Optional.ofNullable(answer)
        .filter(known -> since(known.askedNanos()) <= MAX_AGE.toNanos())
        .map(Answer::figures);
  }

  private synchronized Query currentQuery() {
    if (latest != null
        && (latest.done().getCount() > 0 || since(latest.startedNanos()) < PATIENCE.toNanos())) {
      return latest;
    }
    Query query = new Query(nanoClock.getAsLong(), new CountDownLatch(1));
    Thread thread = new Thread(() -> run(query), "unstale-figures");
    thread.setDaemon(true);
    thread.start();
    latest = query;
    return query;
  }

  private void run(Query query) {
    try {
      answer = new Answer<>(query.startedNanos(), source.call());
    } catch (Exception e) {
      // The daemon reports an outage itself, so only the first failure after a success is news.
      if (answer != null) {
        LOG.warn("/metrics goes without some figures for now: {}", e.getMessage());
      }
      answer = null;
    } finally {
      query.done().countDown();
    }
  }

  private long since(long nanos) {
    return nanoClock.getAsLong() - nanos;
  }
}
