package dev.unstale.chaos;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One chaos run, from fresh servers to the verdict. */
record Run(long seed, int commits, int faults, boolean cluster, Path logs) {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);

  /** About how often a fault begins. The writers spread their commits over that time. */
  private static final Duration FAULT_INTERVAL = Duration.ofSeconds(2);

  /** Returns the promises that were broken, each with its evidence. */
  List<String> perform() throws Exception {
    LOG.info("Seed {}", seed);
    Files.createDirectories(logs);
    try (PostgresServer postgres = PostgresServer.start("checkpoint_timeout=30s");
        ReplicatedRedis redis = cluster ? new ProxiedCluster() : new ProxiedSentinel()) {
      TestDatabase database = postgres.createDatabase();
      try (Relays relays = new Relays(database, redis.url(), logs)) {
        return perform(postgres, database, redis, relays);
      }
    }
  }

  private List<String> perform(
      PostgresServer postgres, TestDatabase database, ReplicatedRedis redis, Relays relays)
      throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    // Leaves room for rollbacks, and for faults that take longer than planned.
    int tickets = commits * 5 / 4;
    double perSecond =
        (double) commits / FAULT_INTERVAL.multipliedBy(Math.max(1, faults)).toSeconds();
    Items.create(database);
    Tickets.cache(redis, tickets);
    Audit audit = new Audit(database, redis);
    History history = new History();
    try (Readers readers = new Readers(database, redis.url(), random.split(), logs);
        Writers writers = new Writers(database, history, tickets, perSecond, random.split())) {
      Faults mayhem = new Faults(postgres, redis, relays, readers);
      mayhem.cause(random.split(), caused -> caused >= faults && writers.hasCommitted(commits));
      writers.finish();
      audit.checkProgress();
      audit.awaitCaughtUp();
      audit.checkTickets(tickets, commits);
      // A repair may just have emptied the cache, so there is a second look after the last reads.
      audit.checkCachedItems(0);
      audit.checkRelays(relays);
      audit.checkReads(history, readers.finish());
      audit.checkCachedItems(1);
      LOG.info("Faults: {}", mayhem);
    }
    LOG.info("{} with seed {}", audit.broken().isEmpty() ? "PASSED" : "FAILED", seed);
    return audit.broken();
  }
}
