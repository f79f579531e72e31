package dev.unstale.bench.bloom;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Suite;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import dev.unstale.client.BloomFilter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** {@code scripts/bench bloom}. */
@Command(name = "bloom", description = "Rebuild, check and feed a Bloom filter.")
public final class BloomSuite extends Suite {
  private static final int REBUILT_ITEMS = 10_000_000;
  private static final int CHECKED_ITEMS = 500_000;
  private static final int CHECKS = 50_000;
  private static final int ADDED_ITEMS = 1_000_000;
  private static final int WANTED_ITEMS_PER_SECOND = 500_000;
  private static final String RATE = "items/s";
  private static final String MICROS = "µs";
  private static final String TRIPS = "Round trips";
  private static final String YES = "Answered yes, %";
  private static final String ABSENT = "mightContain, absent items";

  @Override
  protected Map<String, Measure> measures() {
    Map<String, Measure> measures = new LinkedHashMap<>();
    measures.put("rebuild", BloomSuite::rebuild);
    measures.put("check", BloomSuite::check);
    measures.put("add", BloomSuite::add);
    return measures;
  }

  private static void rebuild(Plan plan) throws Exception {
    int items = plan.scaled(REBUILT_ITEMS);
    Map<String, List<String>> options = new LinkedHashMap<>();
    options.put("defaults", List.of());
    options.put("with --capacity", List.of("--capacity=" + 2L * items));
    List<String> ways = List.copyOf(options.keySet());
    try (FilterRig rig = new FilterRig(items)) {
      Results<String> results =
          plan.interleave(
              ways,
              way -> {
                long start = System.nanoTime();
                rig.rebuild(options.getOrDefault(way, List.of()));
                return Map.of(RATE, items / secondsSince(start));
              });
      Report.heading("Rebuild of %,d items with -Xmx64m, start to exit".formatted(items));
      Table.of("Rebuild", ways, results, RATE).print();
      new Targets()
          .atLeast(
              "Rebuild, " + RATE, results.of("defaults", RATE).median(), WANTED_ITEMS_PER_SECOND)
          .print();
    }
  }

  private static void check(Plan plan) throws Exception {
    int items = plan.scaled(CHECKED_ITEMS);
    int checks = Math.min(items, plan.scaled(CHECKS));
    try (FilterRig rig = new FilterRig(items)) {
      rig.rebuild(List.of("--capacity=" + items));
      BloomFilter filter = rig.filter();
      Map<String, IntPredicate> calls = new LinkedHashMap<>();
      calls.put(ABSENT, id -> filter.mightContain("-" + id));
      calls.put("mightContain, present items", id -> filter.mightContain("" + id));
      calls.put("Jedis EXISTS", id -> rig.redis().client().exists("-" + id));
      calls.values().forEach(warmUp -> time(rig, warmUp, checks));
      List<String> names = List.copyOf(calls.keySet());
      Results<String> results =
          plan.interleave(
              names, name -> time(rig, Objects.requireNonNull(calls.get(name)), checks));
      Report.heading("Checks from one thread, on a filter at its capacity of %,d".formatted(items));
      Table.of("Call", names, results, MICROS, TRIPS, YES).print();
    }
  }

  /** Redis counts each read from a socket, and the relay's heartbeats add a few. */
  private static Map<String, Double> time(FilterRig rig, IntPredicate call, int times) {
    double readsBefore = Double.parseDouble(rig.redis().info("total_reads_processed"));
    long start = System.nanoTime();
    long yes = IntStream.rangeClosed(1, times).filter(call).count();
    double seconds = secondsSince(start);
    double reads = Double.parseDouble(rig.redis().info("total_reads_processed")) - readsBefore;
    return Map.of(MICROS, seconds * 1e6 / times, TRIPS, reads / times, YES, 100.0 * yes / times);
  }

  private static void add(Plan plan) throws Exception {
    int items = plan.scaled(ADDED_ITEMS);
    List<String> relay = List.of("Unstale");
    try (FilterRig rig = new FilterRig(1)) {
      rig.rebuild(List.of("--capacity=" + (long) items * plan.runs()));
      Results<String> results =
          plan.interleave(
              relay,
              unused -> {
                String txid = rig.commitAdds(items);
                long start = System.nanoTime();
                rig.awaitApplied(txid);
                return Map.of(RATE, items / secondsSince(start));
              });
      Report.heading("Drain of %,d bloom_add rows, commit to saved position".formatted(items));
      Table.of("Relay", relay, results, RATE).print();
    }
  }

  private static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
