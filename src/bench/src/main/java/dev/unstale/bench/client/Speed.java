package dev.unstale.bench.client;

import static dev.unstale.bench.client.Library.BARE;
import static dev.unstale.bench.client.Library.JETCACHE;
import static dev.unstale.bench.client.Library.REDISSON;
import static dev.unstale.bench.client.Library.SPRING;
import static dev.unstale.bench.client.Library.UNSTALE;

import dev.unstale.bench.harness.Jmh;
import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs {@link Reads} for each library, and sets the scores beside the targets. */
final class Speed {
  private static final String ONE = "ns, 1 thread";
  private static final String EIGHT = "ns, 8 threads";
  private static final String MICROS = "µs";
  private static final String HITS = "L2 hits a second";
  private static final String FILLS = "Misses and fills a second";
  private static final int CROWD = 64;

  /** Caffeine and Jedis are the floor, not a peer. */
  private static final Library[] PEERS_WITH_L1 = {JETCACHE, REDISSON};

  /** Leaves the keys of the relay, which would answer a FLUSHALL with a repair. */
  private static final String FORGET =
      "for _, key in ipairs(redis.call('KEYS', '*product*')) do redis.call('DEL', key) end";

  private Speed() {}

  static void l1Hit(Plan plan) throws Exception {
    Results<Library> results =
        compare(
            plan,
            "L1 hit",
            Library.chosen(plan, BARE, JETCACHE, REDISSON),
            servers ->
                library ->
                    Map.of(
                        ONE, Jmh.score(options(plan, servers, library, "hit").warmupIterations(2)),
                        EIGHT, Jmh.score(crowded(options(plan, servers, library, "hit"), 8))),
            ONE,
            EIGHT);
    if (plan.peers()) {
      Targets targets = new Targets();
      for (String figure : List.of(ONE, EIGHT)) {
        targets
            .atMost(
                "Time over Caffeine's (" + figure + ")", results.ratio(UNSTALE, BARE, figure), 1.5)
            .atLeast(
                "Speed over the best peer's (" + figure + ")",
                lead(results, figure, PEERS_WITH_L1),
                3);
      }
      targets.print();
    }
  }

  static void l2Hit(Plan plan) throws Exception {
    Results<Library> results = inRedis(plan, "L2 hit", "hit", false);
    if (plan.peers()) {
      new Targets()
          .atMost("Time over a Jedis GET's", results.ratio(UNSTALE, BARE, MICROS), 1.3)
          .atLeast(
              "Speed over the best peer's", lead(results, MICROS, SPRING, JETCACHE, REDISSON), 2)
          .print();
    }
  }

  static void missAndFill(Plan plan) throws Exception {
    Results<Library> results = inRedis(plan, "Miss and fill", "missAndFill", true);
    if (plan.peers()) {
      new Targets()
          .atLeast("Speed over the best peer with an L1", lead(results, MICROS, PEERS_WITH_L1), 2)
          .print();
    }
  }

  static void crowd(Plan plan) throws Exception {
    Results<Library> results =
        compare(
            plan,
            "Redis from " + CROWD + " threads",
            Library.chosen(plan, BARE, SPRING, JETCACHE, REDISSON),
            servers ->
                library ->
                    Map.of(
                        HITS,
                            rate(
                                options(plan, servers, library, "scatteredHit")
                                    .param("l1", "false")),
                        FILLS, rate(options(plan, servers, library, "missAndFill"))),
            HITS,
            FILLS);
    if (plan.peers()) {
      Targets targets = new Targets();
      for (String figure : List.of(HITS, FILLS)) {
        double lead =
            Stream.of(SPRING, JETCACHE, REDISSON)
                .mapToDouble(peer -> results.ratio(UNSTALE, peer, figure))
                .min()
                .orElseThrow();
        targets.atLeast("Over the best peer's (" + figure + ")", lead, 2);
      }
      targets.print();
    }
  }

  private static double rate(ChainedOptionsBuilder options) throws RunnerException {
    // A builder adds a mode to its own, but replaces its parent's.
    return Jmh.score(
        new OptionsBuilder()
            .parent(crowded(options, CROWD).build())
            .mode(Mode.Throughput)
            .timeUnit(TimeUnit.SECONDS));
  }

  /** The compiler shares the cores with the threads, so the warm-up is long. */
  private static ChainedOptionsBuilder crowded(ChainedOptionsBuilder options, int threads) {
    return options.threads(threads).warmupIterations(12);
  }

  private static Results<Library> inRedis(Plan plan, String title, String method, boolean l1)
      throws Exception {
    return compare(
        plan,
        title,
        Library.chosen(plan, BARE, SPRING, JETCACHE, REDISSON),
        servers ->
            library -> {
              ChainedOptionsBuilder options = options(plan, servers, library, method);
              return Map.of(
                  MICROS, Jmh.score(options.param("l1", "" + l1).warmupIterations(6)) / 1_000);
            },
        MICROS);
  }

  /** Runs each library's trial on one set of servers, and prints these figures. */
  private static Results<Library> compare(
      Plan plan,
      String title,
      List<Library> libraries,
      Function<Servers, Plan.Trial<Library>> trial,
      String... figures)
      throws Exception {
    try (Servers servers = Servers.start()) {
      Results<Library> results = plan.interleave(libraries, trial.apply(servers));
      Report.heading(title);
      Table.of("Library", libraries, results, figures).print();
      return results;
    }
  }

  /** Also empties Redis, so that no fork finds the keys of another. */
  private static ChainedOptionsBuilder options(
      Plan plan, Servers servers, Library library, String method) {
    servers.redis().client().eval(FORGET);
    return Jmh.options(plan, Reads.class, method)
        .param("library", library.name())
        .param("redisPort", "" + servers.redis().port());
  }

  private static double lead(Results<Library> results, String figure, Library... peers) {
    return Stream.of(peers)
        .mapToDouble(peer -> results.ratio(peer, UNSTALE, figure))
        .min()
        .orElseThrow();
  }
}
