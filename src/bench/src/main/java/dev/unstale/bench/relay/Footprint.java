package dev.unstale.bench.relay;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Samples;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What a relay costs to start, to keep and to hold in memory. */
final class Footprint {
  static final String SMALL_HEAP = "-Xmx64m";
  static final int MAX_RESIDENT_MEGABYTES = 150;

  private static final List<Reader> UNSTALE = List.of(Reader.UNSTALE);
  private static final List<Duration> IDLE_FOR =
      List.of(Duration.ofSeconds(12), Duration.ofSeconds(90));
  private static final Duration IDLE_TIME = Duration.ofSeconds(5);
  private static final int LARGE_VALUES = 500;
  private static final int LARGE_VALUE_BYTES = 1 << 20;

  private Footprint() {}

  /** From the launch of the JVM, on a migrated database where one row waits. */
  static void start(Plan plan, RelayOptions options) throws Exception {
    String figure = "Start to first delete, s";
    try (Rig rig = Rig.ofUnstale(options)) {
      Results<Reader> results =
          plan.interleave(
              UNSTALE,
              reader -> {
                rig.relay().terminate();
                String key = rig.evictOne();
                long start = System.nanoTime();
                rig.startRelay();
                rig.awaitGone(key);
                return Map.of(figure, (System.nanoTime() - start) / 1e9);
              });
      Report.heading("Start");
      Table.of("Reader", UNSTALE, results, figure).print();
      new Targets().atMost(figure, results.of(Reader.UNSTALE, figure).median(), 2).print();
    }
  }

  static void idle(Plan plan, RelayOptions options) throws Exception {
    String inRelay = "Relay, % of a core";
    String inPostgres = "PostgreSQL, % of a core";
    try (Rig rig = Rig.ofUnstale(options)) {
      rig.settle();
      // Otherwise this would time the compiler's first minutes, and not a relay that is in service.
      Latency.millis(rig, Race.BUSY_ROWS_PER_SECOND, plan.scaled(Race.BUSY_TIME.multipliedBy(2)));
      Report.heading("Idle");
      Table table = new Table("Idle for, s", inRelay, inPostgres);
      Targets targets = new Targets();
      long start = System.nanoTime();
      for (Duration idleFor : IDLE_FOR) {
        NANOSECONDS.sleep(start + plan.scaled(idleFor).toNanos() - System.nanoTime());
        Results<Reader> results =
            plan.interleave(
                UNSTALE,
                reader -> {
                  Usage postgres = Usage.ofPostgres(rig);
                  Usage relay = new Usage(rig.readerPid());
                  Thread.sleep(plan.scaled(IDLE_TIME).toMillis());
                  return Map.of(
                      inRelay, relay.percentOfCore(), inPostgres, postgres.percentOfCore());
                });
        Samples relay = results.of(Reader.UNSTALE, inRelay);
        table.row(idleFor.toSeconds(), relay, results.of(Reader.UNSTALE, inPostgres));
        targets.atMost(inRelay + ", after " + idleFor.toSeconds() + " s", relay.median(), 1);
      }
      table.print();
      targets.print();
    }
  }

  static void largeValues(Plan plan, RelayOptions options) throws Exception {
    int rows = plan.scaled(LARGE_VALUES);
    try (Rig rig = Rig.ofUnstale(options.withJvm(SMALL_HEAP))) {
      double rate = Puts.rowsPerSecond(rig, rows, LARGE_VALUE_BYTES);
      rig.settle();
      Report.heading("Memory through %,d puts of 1 MB".formatted(rows));
      Report.paragraph("They are written at %s a second.".formatted(Report.number(rate)));
      printMemory(Usage.peakResidentMegabytes(rig.readerPid()));
    }
  }

  static void printMemory(double megabytes) {
    new Targets()
        .atMost("Peak resident MB with `" + SMALL_HEAP + "`", megabytes, MAX_RESIDENT_MEGABYTES)
        .print();
  }
}
