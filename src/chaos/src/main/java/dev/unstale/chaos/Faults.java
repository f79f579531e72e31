package dev.unstale.chaos;

import dev.unstale.chaos.Relays.Relay;
import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.JavaProcess;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Breaks processes, PostgreSQL and Redis from a thread each, so that their faults overlap. */
final class Faults {
  private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

  /** Returns when it has undone what it did, though the product may still be recovering. */
  private record Fault(String name, Consumer<SplittableRandom> cause) {}

  private final PostgresServer postgres;
  private final ReplicatedRedis redis;
  private final Relays relays;
  private final Readers readers;
  private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

  Faults(PostgresServer postgres, ReplicatedRedis redis, Relays relays, Readers readers) {
    this.postgres = postgres;
    this.redis = redis;
    this.relays = relays;
    this.readers = readers;
  }

  /** Goes on until the number of faults so far is enough. */
  void cause(SplittableRandom seeds, IntPredicate isEnough) {
    try (Crew crew = new Crew()) {
      for (List<Fault> lane : List.of(inProcesses(), inPostgres(), inRedis())) {
        SplittableRandom random = seeds.split();
        List<Fault> deck = new ArrayList<>();
        crew.repeat(() -> causeOne(draw(deck, lane, random), random));
      }
      while (!crew.isStopping() && !isEnough.test(total())) {
        Waiting.sleep(Duration.ofMillis(100));
      }
      crew.finish();
    }
    redis.awaitStable();
  }

  @Override
  public String toString() {
    return total() + " " + counts;
  }

  private int total() {
    return counts.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Deals from a shuffled deck, so that even a short run sees every kind. */
  private static Fault draw(List<Fault> deck, List<Fault> lane, SplittableRandom random) {
    if (deck.isEmpty()) {
      deck.addAll(lane);
      Collections.shuffle(deck, new Random(random.nextLong()));
    }
    return deck.remove(0);
  }

  private void causeOne(Fault fault, SplittableRandom random) {
    Waiting.sleep(upTo(random, 6_000));
    LOG.info("Fault: {}", fault.name());
    fault.cause().accept(random);
    counts.merge(fault.name(), 1, Integer::sum);
  }

  private List<Fault> inProcesses() {
    return List.of(
        new Fault(
            "leader killed", random -> replaceLeader(random, relay -> relay.process().kill())),
        new Fault(
            "leader stopped",
            random -> replaceLeader(random, relay -> relay.process().terminate())),
        new Fault("leader paused", random -> relays.leader(random).pauseFor(upTo(random, 5_000))),
        new Fault("reader paused", this::pauseReader));
  }

  private List<Fault> inPostgres() {
    List<Fault> faults = inNetwork("PostgreSQL", random -> relays.leader(random).proxy());
    faults.add(new Fault("PostgreSQL crashed", this::crashPostgres));
    return faults;
  }

  private List<Fault> inRedis() {
    List<Fault> faults = inNetwork("Redis", random -> redis.proxyOf(anyPrimary(random)));
    faults.add(new Fault("Redis restarted from an old snapshot", this::restartRedis));
    faults.add(new Fault("Redis failed over to a lagging replica", this::failOver));
    return faults;
  }

  private static List<Fault> inNetwork(
      String server, Function<SplittableRandom, FaultProxy> choose) {
    List<Fault> faults = new ArrayList<>();
    faults.add(
        new Fault(
            server + " connections reset",
            random -> disturb(choose.apply(random), FaultProxy::refuse, upTo(random, 1_000))));
    faults.add(
        new Fault(
            server + " traffic delayed",
            random -> disturb(choose.apply(random), FaultProxy::stall, upTo(random, 4_000))));
    faults.add(
        new Fault(
            server + " traffic lost",
            random -> {
              FaultProxy proxy = choose.apply(random);
              disturb(
                  proxy,
                  random.nextBoolean() ? FaultProxy::blackHole : FaultProxy::loseReplies,
                  upTo(random, 4_000));
              proxy.reset();
            }));
    return faults;
  }

  private static void disturb(FaultProxy proxy, Consumer<FaultProxy> how, Duration duration) {
    how.accept(proxy);
    Waiting.sleep(duration);
    proxy.heal();
  }

  private void replaceLeader(SplittableRandom random, Consumer<Relay> end) {
    Relay leader = relays.leader(random);
    if (!leader.process().isAlive()) {
      throw new IllegalStateException("A relay exited by itself:\n" + leader.process().log());
    }
    end.accept(leader);
    leader.replace();
  }

  private void pauseReader(SplittableRandom random) {
    JavaProcess reader = readers.any(random);
    reader.pause();
    Waiting.sleep(upTo(random, 4_000));
    reader.resume();
  }

  private void crashPostgres(SplittableRandom random) {
    postgres.crash();
    Waiting.sleep(upTo(random, 500));
    postgres.restart();
  }

  private void restartRedis(SplittableRandom random) {
    RedisServer primary = anyPrimary(random);
    Waiting.until("a snapshot", () -> primary.client().save().equals("OK"));
    Waiting.sleep(upTo(random, 3_000));
    primary.restart();
  }

  private void failOver(SplittableRandom random) {
    RedisServer replica = redis.replicaOf(anyPrimary(random));
    Waiting.until(
        "the replica to be cut off",
        () -> {
          replica.cutOff();
          return true;
        });
    Waiting.sleep(upTo(random, 2_000));
    redis.failOverTo(replica);
  }

  private RedisServer anyPrimary(SplittableRandom random) {
    redis.awaitStable();
    List<RedisServer> primaries = redis.primaries();
    return primaries.get(random.nextInt(primaries.size()));
  }

  private static Duration upTo(SplittableRandom random, int millis) {
    return Duration.ofMillis(random.nextInt(millis / 10, millis));
  }
}
