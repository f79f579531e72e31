package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Dependency;
import dev.unstale.relay.model.RelayEvents;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports an outage when it starts and when it ends, not at each failed attempt. */
final class Outages {
  private static final Logger LOG = LoggerFactory.getLogger(Outages.class);
  private static final long SHORTEST_PAUSE_NANOS = 10_000_000;
  private static final long LONGEST_PAUSE_NANOS = 500_000_000;

  private final RelayEvents events;
  private final Map<Dependency, Long> sinceNanos = new EnumMap<>(Dependency.class);
  private final Set<Dependency> refusing = EnumSet.noneOf(Dependency.class);
  private int failures;
  private long failedNanos;

  Outages(RelayEvents events) {
    this.events = events;
  }

  void failed(Dependency dependency, String cause) {
    events.available(dependency, false);
    if (sinceNanos.putIfAbsent(dependency, System.nanoTime()) == null) {
      LOG.warn("Waiting for {}; rows are kept meanwhile. {}", name(dependency), cause);
    }
  }

  /**
   * Reports a refusal by a server that answers. An outage that began with a lost connection can go
   * on for quite another reason, such as a changed password, and that is worth one more line.
   */
  void refused(Dependency dependency, String cause) {
    if (refusing.add(dependency) && sinceNanos.containsKey(dependency)) {
      LOG.warn("{} answers, but rows still wait. {}", name(dependency), cause);
    }
    failed(dependency, cause);
  }

  void working(Dependency dependency) {
    events.available(dependency, true);
    refusing.remove(dependency);
    Long since = sinceNanos.remove(dependency);
    if (since != null) {
      long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - since);
      LOG.info("{} is back after {} s", name(dependency), millis / 1000.0);
    }
  }

  void allWorking() {
    working(Dependency.POSTGRES);
    working(Dependency.REDIS);
  }

  /**
   * Grows while failures come close together, but stays short enough to notice a return at once.
   */
  long nextPauseNanos() {
    long nowNanos = System.nanoTime();
    failures = nowNanos - failedNanos > 2 * LONGEST_PAUSE_NANOS ? 0 : failures;
    failedNanos = nowNanos;
    long ceiling = Math.min(SHORTEST_PAUSE_NANOS << failures, LONGEST_PAUSE_NANOS);
    failures += ceiling < LONGEST_PAUSE_NANOS ? 1 : 0;
    return ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling);
  }

  private static String name(Dependency dependency) {
    return dependency == Dependency.POSTGRES ? "PostgreSQL" : "Redis";
  }
}
