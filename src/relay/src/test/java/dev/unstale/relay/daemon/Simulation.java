package dev.unstale.relay.daemon;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Upto;
import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Dependency;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.RelayEvents;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Surprise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * The daemon's own terms, run against stores in memory while a seed decides every commit, crash,
 * rollback and late batch. Faults strike between any two calls to a store.
 */
final class Simulation {
  static final Duration AGAIN_DELAY = Duration.ofMillis(200);
  private static final int TICK_MILLIS = 20;
  private static final int RELAYS = 3;

  final List<SimulatedPrimary> primaries = new ArrayList<>();
  final List<Runnable> lateCalls = new ArrayList<>();
  final SimulatedPostgres postgres;
  long nowMillis = 1;

  private final Random random;
  private final SimulatedApplication application;
  private final Context context;
  private final Set<String> forbidden = new HashSet<>();
  private final Term[] terms = new Term[RELAYS];
  private final Lease[] leases = new Lease[RELAYS];
  private final boolean evictsFences;
  private final boolean refusesKeys;
  private final boolean hasPlainReaders;
  private final boolean prunes;
  private Checkpoint longAgo;
  private boolean calm;
  private int tokens;

  Simulation(long seed, SimulatedPrimary.Flaw flaw) {
    random = new Random(new SplittableRandom(seed).nextLong());
    application = new SimulatedApplication(this, random);
    postgres = new SimulatedPostgres(this::interfere, 1 + random.nextInt(8));
    for (int i = random.nextBoolean() ? 1 : 3; i > 0; i--) {
      primaries.add(new SimulatedPrimary(flaw, forbidden, application::hear));
    }
    evictsFences = random.nextBoolean();
    hasPlainReaders = random.nextInt(4) == 0;
    refusesKeys = !hasPlainReaders && random.nextInt(3) == 0;
    prunes = random.nextInt(3) == 0;
    longAgo = postgres.checkpoint();
    context =
        new Context(
            new KeySpace(new RedisKeys("default", ""), List.of()),
            Duration.ofMinutes(15),
            AGAIN_DELAY,
            postgres,
            postgres,
            postgres,
            new Unobserved(),
            () -> TimeUnit.MILLISECONDS.toNanos(nowMillis));
  }

  /** Returns the first broken promise, if there is one. */
  Optional<String> run() {
    for (int tick = 20 + random.nextInt(200); tick > 0; tick--) {
      nowMillis += TICK_MILLIS;
      act();
      runRelay(random.nextInt(RELAYS));
      Optional<String> broken = checkUpto();
      if (broken.isPresent()) {
        return broken;
      }
    }
    settle();
    return checkConverged();
  }

  SimulatedPrimary primaryOf(String key) {
    return primaries.get(Math.floorMod(key.hashCode(), primaries.size()));
  }

  boolean strikes(int percent) {
    return !calm && random.nextInt(100) < percent;
  }

  /** What may happen while a relay waits for a store. */
  void interfere() {
    if (strikes(25)) {
      act();
    }
    if (strikes(1)) {
      throw new Surprise("killed");
    }
  }

  private void act() {
    application.write();
    application.write();
    application.read(!hasPlainReaders || random.nextBoolean());
    if (strikes(10)) {
      postgres.addMilestone();
    }
    if (strikes(30)) {
      fault(primaries.get(random.nextInt(primaries.size())));
    }
  }

  private void fault(SimulatedPrimary primary) {
    switch (random.nextInt(16)) {
      case 0, 1 -> postgres.expireLease();
      case 2, 3, 4 -> primary.replica = primary.data.copy();
      case 5 -> goBackTo(primary, primary.replica.copy());
      case 6 -> {
        if (strikes(20)) {
          goBackTo(primary, new SimulatedPrimary.Data());
        }
      }
      case 7 -> {
        if (strikes(30)) {
          postgres.crash();
          application.loseOpenTransactions();
        }
      }
      case 8, 9, 10 -> {
        if (evictsFences) {
          primary.data.fences.remove(application.anyKey());
        }
      }
      case 11 -> landLateCall();
      case 12 -> {
        if (refusesKeys) {
          forbidden.add(application.anyKey());
        }
      }
      case 13, 14 -> forbidden.remove(application.anyKey());
      default -> prune();
    }
  }

  /** Behind a proxy the connection survives a failover. */
  private void goBackTo(SimulatedPrimary primary, SimulatedPrimary.Data data) {
    primary.data = data;
    primary.restarts += primaries.size() > 1 || random.nextBoolean() ? 1 : 0;
  }

  /** The retention is taken to be longer than any replica lags. */
  private void prune() {
    if (prunes) {
      postgres.pruneBelow(longAgo);
      longAgo = new Checkpoint(Position.of(3), Position.of(3));
      if (primaries.stream().allMatch(primary -> isUpToDate(primary.data))) {
        primaries.forEach(primary -> primary.replica = primary.data.copy());
        longAgo = postgres.checkpoint();
      }
    }
  }

  private boolean isUpToDate(SimulatedPrimary.Data data) {
    return postgres.checkpoint().equals(data.marker.checkpoint());
  }

  private void landLateCall() {
    if (!lateCalls.isEmpty()) {
      try {
        lateCalls.remove(random.nextInt(lateCalls.size())).run();
      } catch (Surprise disarmed) {
        // The marker turned it away.
      }
    }
  }

  /** A deposed leader goes on stepping until Redis or its next checkpoint tells it. */
  private void runRelay(int relay) {
    try {
      Term term = terms[relay];
      if (term == null) {
        postgres.acquire().ifPresent(lease -> beginTerm(relay, lease));
        return;
      }
      term.step();
      if (calm || random.nextInt(4) == 0) {
        term.checkpoint();
        term.requeueDue();
      }
    } catch (Surprise | RedisFailure ended) {
      terms[relay] = null;
      postgres.release(leases[relay]);
    }
  }

  private void beginTerm(int relay, Lease lease) {
    leases[relay] = lease;
    Shards shards = new SimulatedConnections(this, lease);
    Term term = new Term(context, lease, postgres.outbox(lease), shards, "term" + tokens++);
    term.checkpoint();
    terms[relay] = term;
  }

  private void settle() {
    calm = true;
    forbidden.clear();
    application.commitAll();
    for (int quietTicks = 0, ticks = 0; quietTicks < 30; ticks++) {
      if (ticks > 20_000) {
        throw new AssertionError("The relays never caught up");
      }
      nowMillis += TICK_MILLIS;
      for (int relay = 0; relay < RELAYS; relay++) {
        runRelay(relay);
      }
      Checkpoint saved = postgres.checkpoint();
      boolean quiet =
          !postgres.hasOpenJobs()
              && saved.applied().equals(saved.repeated())
              && primaries.stream().allMatch(p -> nowMillis - p.data.upto.millis() < 1000);
      quietTicks = quiet ? quietTicks + 1 : 0;
    }
    while (!lateCalls.isEmpty()) {
      landLateCall();
    }
  }

  /** What the Java client's bound on staleness rests on, at every moment. */
  private Optional<String> checkUpto() {
    if (evictsFences || refusesKeys || hasPlainReaders) {
      return Optional.empty();
    }
    for (SimulatedPrimary primary : primaries) {
      Upto upto = primary.data.upto;
      for (Map.Entry<String, String> cached : primary.data.values.entrySet()) {
        if (application.replacedAtMillis(cached.getValue()) < upto.millis()
            && !upto.isSweeping(cached.getKey())) {
          return Optional.of("upto vouches for " + cached.getValue());
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> checkConverged() {
    for (String key : SimulatedApplication.KEYS) {
      String truth = application.truth(key);
      String inRedis = primaryOf(key).data.values.getOrDefault(key, truth);
      String inL1 = application.l1.getOrDefault(key, truth);
      if (!inRedis.equals(truth) || !inL1.equals(truth)) {
        return Optional.of("Redis has " + inRedis + " and L1 " + inL1 + ", not " + truth);
      }
    }
    return Optional.empty();
  }

  private static final class Unobserved implements RelayEvents {
    @Override
    public void applied(Op op, int rows) {}

    @Override
    public void keysFound(long keys) {}

    @Override
    public void batchConfirmed(Duration sinceInsert) {}

    @Override
    public void repairStarted() {}

    @Override
    public void leading(boolean leading) {}

    @Override
    public void available(Dependency dependency, boolean available) {}
  }
}
