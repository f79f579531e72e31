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
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;
import picocli.CommandLine.Command;

/** The time of annotated calls, from the proxy to the returned object. */
@Command(name = "spring", description = "Spring's cache annotations, beside Spring Data Redis.")
public final class SpringSuite extends Suite {
  private static final Duration RUN = Duration.ofMillis(300);
  private static final AtomicLong UNUSED_KEYS = new AtomicLong();

  /** What a cached method returns, and over how many keys it is asked. */
  private record Value(String figure, int keys, ObjLongConsumer<Catalog> read) {}

  private static final List<Value> VALUES =
      List.of(
          new Value("record, µs", 500, Catalog::product),
          new Value("entity, key of two parts, µs", 500, (catalog, id) -> catalog.item(id, "en")),
          new Value("1 MB of text, µs", 2, Catalog::text),
          new Value("10,000 records, µs", 2, Catalog::products),
          new Value("10,000 entities, µs", 2, Catalog::items));

  @FunctionalInterface
  private interface Run {
    Map<String, Double> on(ConfigurableApplicationContext application, Plan plan);
  }

  @Override
  protected Map<String, Measure> measures() {
    Map<String, Measure> measures = new LinkedHashMap<>();
    measures.put("hits", plan -> compare("A @Cacheable hit", plan, SpringSuite::hits));
    measures.put("misses", plan -> compare("A @Cacheable miss", plan, SpringSuite::misses));
    measures.put("changes", plan -> compare("An UPDATE, evicted", plan, SpringSuite::changes));
    measures.put("start", SpringSuite::start);
    return measures;
  }

  private static Map<String, Double> hits(ConfigurableApplicationContext application, Plan plan) {
    Catalog catalog = application.getBean(Catalog.class);
    Map<String, Double> figures = new LinkedHashMap<>();
    for (Value value : VALUES) {
      Runnable round = () -> readAll(catalog, value);
      round.run();
      long loads = catalog.loads();
      figures.put(value.figure, micros(round, plan) / value.keys);
      require(catalog.loads() == loads, "Some of the timed calls missed.");
    }
    return figures;
  }

  private static Map<String, Double> misses(ConfigurableApplicationContext application, Plan plan) {
    Catalog catalog = application.getBean(Catalog.class);
    Map<String, Double> figures = new LinkedHashMap<>();
    for (Value value : VALUES) {
      Runnable round =
          () -> {
            long loads = catalog.loads();
            long first = UNUSED_KEYS.getAndAdd(value.keys);
            LongStream.range(first, first + value.keys)
                .forEach(id -> value.read.accept(catalog, id));
            require(catalog.loads() == loads + value.keys, "Some of the timed calls hit.");
          };
      figures.put(value.figure, micros(round, plan) / value.keys);
    }
    return figures;
  }

  private static Map<String, Double> changes(
      ConfigurableApplicationContext application, Plan plan) {
    Catalog catalog = application.getBean(Catalog.class);
    JdbcTemplate jdbc = application.getBean(JdbcTemplate.class);
    TransactionTemplate transaction = application.getBean(TransactionTemplate.class);
    Function<Runnable, Runnable> afterUpdate =
        step ->
            () -> {
              jdbc.update("UPDATE stock SET items = items + 1");
              step.run();
            };
    ToDoubleFunction<Runnable> inTransaction =
        step ->
            micros(
                () -> transaction.executeWithoutResult(status -> afterUpdate.apply(step).run()),
                plan);
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put(
        "@CacheEvict, no transaction, µs", micros(afterUpdate.apply(() -> catalog.evict(1)), plan));
    figures.put("@CachePut, µs", inTransaction.applyAsDouble(() -> catalog.put(1)));
    for (int count : List.of(1, 10, 1_000, plan.scaled(100_000))) {
      figures.put(
          "%,d × @CacheEvict, µs".formatted(count),
          inTransaction.applyAsDouble(() -> LongStream.range(0, count).forEach(catalog::evict)));
    }
    return figures;
  }

  /** In a JVM that has loaded the classes, up to the first cached value. */
  private static void start(Plan plan) throws Exception {
    withServers(
        (database, redis) ->
            report(
                "Start-up",
                plan,
                contender -> {
                  long start = System.nanoTime();
                  try (ConfigurableApplicationContext started = contender.start(database, redis)) {
                    started.getBean(JdbcTemplate.class).execute("SELECT 1");
                    started.getBean(Catalog.class).product(0);
                    return Map.of("to the first value, ms", (System.nanoTime() - start) / 1e6);
                  }
                }));
  }

  private static void compare(String title, Plan plan, Run run) throws Exception {
    withServers(
        (database, redis) -> {
          Map<Contender, ConfigurableApplicationContext> started = new EnumMap<>(Contender.class);
          try {
            contenders(plan).forEach(each -> started.put(each, each.start(database, redis)));
            report(title, plan, each -> run.on(requireNonNull(started.get(each)), plan));
          } finally {
            started.values().forEach(ConfigurableApplicationContext::close);
          }
        });
  }

  @FunctionalInterface
  private interface OnServers {
    void run(TestDatabase database, RedisServer redis) throws Exception;
  }

  private static void withServers(OnServers work) throws Exception {
    TestDatabase database = PostgresServer.shared().createDatabase();
    database.execute("CREATE TABLE stock AS SELECT 0 AS items");
    try (RedisServer redis = RedisServer.start("maxmemory 512mb", "maxmemory-policy allkeys-lru");
        RelayProcess relay = RelayProcess.start(database.url(), redis.url())) {
      relay.awaitReady();
      work.run(database, redis);
    }
  }

  /** After one round to warm up. */
  private static void report(String title, Plan plan, Plan.Trial<Contender> trial)
      throws Exception {
    List<Contender> contenders = contenders(plan);
    Set<String> figures = new LinkedHashSet<>();
    for (Contender contender : contenders) {
      figures.addAll(trial.run(contender).keySet());
    }
    Results<Contender> results = plan.interleave(contenders, trial);
    Report.heading(title);
    Table.of("Cache manager", contenders, results, figures.toArray(String[]::new)).print();
    if (plan.peers()) {
      Targets targets = new Targets();
      for (String figure : figures) {
        double lead =
            Math.min(
                results.ratio(Contender.LETTUCE, Contender.UNSTALE_L1, figure),
                results.ratio(Contender.JEDIS, Contender.UNSTALE_L1, figure));
        targets.atLeast(
            figure.replaceAll(", .s$", "") + ": times as fast as the better peer", lead, 2);
      }
      targets.print();
    }
  }

  private static List<Contender> contenders(Plan plan) {
    return plan.peers()
        ? List.of(Contender.values())
        : List.of(Contender.UNSTALE_L1, Contender.UNSTALE_L2);
  }

  /** The mean time of a round. */
  private static double micros(Runnable round, Plan plan) {
    int rounds = 0;
    long start = System.nanoTime();
    do {
      round.run();
      rounds++;
    } while (System.nanoTime() - start < plan.scaled(RUN).toNanos());
    return (System.nanoTime() - start) / 1e3 / rounds;
  }

  private static void readAll(Catalog catalog, Value value) {
    for (long id = 0; id < value.keys; id++) {
      value.read.accept(catalog, id);
    }
  }

  private static void require(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalStateException(complaint);
    }
  }
}
