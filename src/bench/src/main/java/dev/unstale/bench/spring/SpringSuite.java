package dev.unstale.bench.spring;

import static java.util.Objects.requireNonNull;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Suite;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.springframework.context.ConfigurableApplicationContext;
import picocli.CommandLine.Command;

/** The time of an annotated call that hits, from the proxy to the returned object. */
@Command(name = "spring", description = "A @Cacheable hit, beside Spring Data Redis.")
public final class SpringSuite extends Suite {
  private static final int KEYS = 1_000;
  private static final Duration WARM_UP = Duration.ofSeconds(2);
  private static final Duration RUN = Duration.ofMillis(600);
  private static final String SHARED = "record, µs";
  private static final String COPIED = "record with a list, µs";

  @Override
  protected Map<String, Measure> measures() {
    return Map.of("hits", SpringSuite::hits);
  }

  private static void hits(Plan plan) throws Exception {
    List<Contender> contenders =
        plan.peers()
            ? List.of(Contender.values())
            : List.of(Contender.UNSTALE_L1, Contender.UNSTALE_L2);
    TestDatabase database = PostgresServer.shared().createDatabase();
    Map<Contender, ConfigurableApplicationContext> applications = new EnumMap<>(Contender.class);
    try (RedisServer redis = RedisServer.start();
        RelayProcess relay = RelayProcess.start(database.url(), redis.url())) {
      relay.awaitReady();
      try {
        contenders.forEach(each -> applications.put(each, each.start(database, redis)));
        applications
            .values()
            .forEach(each -> time(each.getBean(Catalog.class), plan.scaled(WARM_UP)));
        report(
            contenders,
            plan.interleave(contenders, each -> run(requireNonNull(applications.get(each)), plan)));
      } finally {
        applications.values().forEach(ConfigurableApplicationContext::close);
      }
    }
  }

  private static Map<String, Double> run(ConfigurableApplicationContext application, Plan plan) {
    Catalog catalog = application.getBean(Catalog.class);
    long loads = catalog.loads();
    Map<String, Double> figures = time(catalog, plan.scaled(RUN));
    if (catalog.loads() != loads) {
      throw new IllegalStateException((catalog.loads() - loads) + " of the timed calls missed.");
    }
    return figures;
  }

  private static Map<String, Double> time(Catalog catalog, Duration duration) {
    return Map.of(
        SHARED,
        microsPerCall(id -> catalog.product(id).id(), duration),
        COPIED,
        microsPerCall(id -> catalog.listing(id).product().id(), duration));
  }

  private static double microsPerCall(LongUnaryOperator call, Duration duration) {
    long calls = 0;
    long start = System.nanoTime();
    do {
      for (long id = 0; id < KEYS; id++) {
        if (call.applyAsLong(id) != id) {
          throw new IllegalStateException("Key " + id + " returned another key's value.");
        }
      }
      calls += KEYS;
    } while (System.nanoTime() - start < duration.toNanos());
    return (System.nanoTime() - start) / 1e3 / calls;
  }

  private static void report(List<Contender> contenders, Results<Contender> results) {
    Report.heading("A @Cacheable hit");
    Table.of("Cache manager", contenders, results, SHARED, COPIED).print();
    if (!contenders.contains(Contender.LETTUCE)) {
      return;
    }
    Targets targets = new Targets();
    for (String figure : List.of(SHARED, COPIED)) {
      String value = figure.replace(", µs", "");
      targets
          .atLeast(
              "L1 hit, " + value + ": times as fast as the better peer",
              lead(results, Contender.UNSTALE_L1, figure),
              20)
          .atLeast(
              "L2 hit, " + value + ": the same", lead(results, Contender.UNSTALE_L2, figure), 1);
    }
    targets.print();
  }

  private static double lead(Results<Contender> results, Contender ours, String figure) {
    return Math.min(
        results.ratio(Contender.LETTUCE, ours, figure),
        results.ratio(Contender.JEDIS, ours, figure));
  }
}
