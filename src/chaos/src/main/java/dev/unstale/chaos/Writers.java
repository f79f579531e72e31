package dev.unstale.chaos;

import dev.unstale.chaos.Items.Change;
import dev.unstale.chaos.Items.Notice;
import dev.unstale.testkit.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that change items at a steady rate, and one whose transactions stay open for seconds. */
final class Writers implements AutoCloseable {
  private static final int QUICK_WRITERS = 6;
  private static final double ROLLBACK_SHARE = 0.05;
  private static final int MAX_LINGER_MILLIS = 4_000;
  private static final Duration BREATHER = Duration.ofMillis(20);

  /** A crash of PostgreSQL breaks connections (08) and ends or refuses sessions (57P). */
  private static final String OUTAGE_STATES = "08...|57P..";

  private final Items items;
  private final History history;
  private final int tickets;
  private final double perSecond;
  private final long startNanos = System.nanoTime();
  private final AtomicInteger nextTicket = new AtomicInteger();
  private final AtomicInteger commits = new AtomicInteger();
  private final Crew crew = new Crew();

  Writers(
      TestDatabase database,
      History history,
      int tickets,
      double perSecond,
      SplittableRandom seeds) {
    this.items = new Items(database.jdbcUrl(), QUICK_WRITERS + 1);
    this.history = history;
    this.tickets = tickets;
    this.perSecond = perSecond;
    for (int n = 0; n < QUICK_WRITERS; n++) {
      SplittableRandom random = seeds.split();
      crew.repeat(() -> write(random, Item.skewed(random), Duration.ZERO));
    }
    // It keeps to cold items, or the others would spend the run waiting for its locks.
    SplittableRandom slow = seeds.split();
    crew.repeat(
        () ->
            write(
                slow,
                new Item(slow.nextInt(Item.COUNT / 2, Item.COUNT)),
                Duration.ofMillis(slow.nextInt(MAX_LINGER_MILLIS))));
  }

  /** Also true once the tickets have run out. Throws if a writer has failed. */
  boolean hasCommitted(int count) {
    if (crew.isStopping()) {
      crew.finish();
    }
    return commits.get() >= count || nextTicket.get() >= tickets;
  }

  void finish() {
    crew.finish();
  }

  @Override
  public void close() {
    crew.close();
    items.close();
  }

  private void write(SplittableRandom random, Item item, Duration linger) {
    boolean isAhead = commits.get() > perSecond * (System.nanoTime() - startNanos) / 1e9;
    if (nextTicket.get() >= tickets || (isAhead && linger.isZero())) {
      Waiting.sleep(Duration.ofMillis(1 + random.nextLong(BREATHER.toMillis())));
      return;
    }
    boolean rollBack = random.nextDouble() < ROLLBACK_SHARE;
    var change =
        new Change(
            item,
            notice(random, item),
            nextTicket.getAndIncrement(),
            random.nextBoolean(),
            linger,
            rollBack);
    try {
      long version = items.write(change);
      if (!rollBack) {
        history.committed(item, version, System.currentTimeMillis());
        commits.incrementAndGet();
      }
    } catch (SQLException e) {
      if (e.getSQLState() != null && !e.getSQLState().matches(OUTAGE_STATES)) {
        throw new IllegalStateException("A business transaction failed", e);
      }
      Waiting.sleep(BREATHER);
    }
  }

  private static Notice notice(SplittableRandom random, Item item) {
    if (!item.isPushed()) {
      return Notice.EVICT;
    }
    return switch (random.nextInt(8)) {
      case 0 -> Notice.EVICT;
      case 1 -> Notice.EVICT_AT_VERSION;
      default -> Notice.PUT;
    };
  }
}
