package dev.unstale.bench.relay;

import static dev.unstale.bench.relay.Reader.DEBEZIUM;
import static dev.unstale.bench.relay.Reader.DEBEZIUM_TUNED;
import static dev.unstale.bench.relay.Reader.FLOOR;
import static dev.unstale.bench.relay.Reader.POLLER;
import static dev.unstale.bench.relay.Reader.QUEUE;
import static dev.unstale.bench.relay.Reader.UNSTALE;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Samples;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The measures with peers in them. In each run, a reader takes all its stages in one process. */
final class Race {
  static final int BUSY_ROWS_PER_SECOND = 1_000;
  static final int QUIET_ROWS_PER_SECOND = 4;
  static final int OPEN_TRANSACTIONS = 1_000;
  static final Duration BUSY_TIME = Duration.ofSeconds(3);
  static final Duration QUIET_TIME = Duration.ofSeconds(8);

  private static final int WARM_UP_ROWS = 250_000;
  private static final int WARM_UP_ROWS_PER_SECOND = 4_000;

  enum Stage {
    DRAIN,
    LATENCY,
    QUIET,
    OPEN,
    HELD;

    List<Reader> readers() {
      return switch (this) {
        case DRAIN -> List.of(UNSTALE, QUEUE, DEBEZIUM_TUNED, DEBEZIUM, POLLER, FLOOR);
        case LATENCY -> List.of(UNSTALE, QUEUE, DEBEZIUM_TUNED, DEBEZIUM, POLLER);
        case QUIET -> List.of(UNSTALE, DEBEZIUM_TUNED);
        case OPEN -> List.of(UNSTALE);
        case HELD -> List.of(UNSTALE, QUEUE);
      };
    }

    /** The name of one of this stage's figures. */
    String figure(String name) {
      return this + " " + name;
    }
  }

  private final Plan plan;
  private final Rig rig;
  private final Map<String, Double> figures = new HashMap<>();

  private Race(Plan plan, Rig rig) {
    this.plan = plan;
    this.rig = rig;
  }

  static Results<Reader> run(Plan plan, RelayOptions options, Set<Stage> stages) throws Exception {
    List<Reader> readers =
        Stream.of(Reader.values())
            .filter(reader -> plan.peers() || reader == UNSTALE)
            .filter(reader -> stages.stream().anyMatch(stage -> stage.readers().contains(reader)))
            .toList();
    return plan.interleave(
        readers,
        reader -> {
          if (reader == FLOOR) {
            return Map.of(
                Stage.DRAIN.figure("large"),
                Drain.floorRowsPerSecond(plan.scaled(FLOOR.drainRows())));
          }
          try (Rig rig = new Rig(reader, options, Keyspace.standalone())) {
            return new Race(plan, rig)
                .take(stages.stream().filter(stage -> stage.readers().contains(reader)).toList());
          }
        });
  }

  private Map<String, Double> take(List<Stage> stages) throws SQLException {
    if (stages.contains(Stage.DRAIN)) {
      drains();
    }
    if (!stages.equals(List.of(Stage.DRAIN))) {
      warmUp();
    }
    // The last two stages are judged against this one.
    if (Stream.of(Stage.LATENCY, Stage.OPEN, Stage.HELD).anyMatch(stages::contains)) {
      busy(Stage.LATENCY);
    }
    if (stages.contains(Stage.QUIET)) {
      quiet();
    }
    if (stages.contains(Stage.OPEN)) {
      amongOpenTransactions();
    }
    if (stages.contains(Stage.HELD)) {
      underHeldSnapshot();
    }
    return figures;
  }

  private int drainRows() {
    return plan.scaled(rig.reader().drainRows());
  }

  private void drains() throws SQLException {
    // Compiles the reader's code before anything is timed.
    Drain.ofLargeTransactions(rig, Math.min(drainRows(), plan.scaled(WARM_UP_ROWS)))
        .rowsPerSecond();
    figures.put(
        Stage.DRAIN.figure("large"), Drain.ofLargeTransactions(rig, drainRows()).rowsPerSecond());
    figures.put(
        Stage.DRAIN.figure("small"), Drain.ofSmallTransactions(rig, drainRows()).rowsPerSecond());
  }

  private void warmUp() throws SQLException {
    // Compiled code makes no difference to those that sleep for 100 ms or more.
    if (rig.reader() != POLLER && rig.reader() != DEBEZIUM) {
      Latency.millis(rig, WARM_UP_ROWS_PER_SECOND, plan.scaled(BUSY_TIME));
    }
    rig.settle();
  }

  private void busy(Stage stage) throws SQLException {
    record(stage, Latency.millis(rig, BUSY_ROWS_PER_SECOND, plan.scaled(BUSY_TIME)));
  }

  private void quiet() throws SQLException {
    rig.settle();
    // Without a lead-in, the first row would measure a wake from idling and not this rate.
    Latency.millis(rig, QUIET_ROWS_PER_SECOND, Duration.ofSeconds(1));
    Usage postgres = Usage.ofPostgres(rig);
    Usage reader = new Usage(rig.readerPid());
    record(Stage.QUIET, Latency.millis(rig, QUIET_ROWS_PER_SECOND, plan.scaled(QUIET_TIME)));
    double inReader = reader.percentOfCore();
    double inPostgres = postgres.percentOfCore();
    figures.put(Stage.QUIET.figure("reader"), inReader);
    figures.put(Stage.QUIET.figure("postgres"), inPostgres);
    figures.put(Stage.QUIET.figure("cpu"), inReader + inPostgres);
  }

  /** A prepared transaction is in every snapshot as an open one is, and needs no connection. */
  private void amongOpenTransactions() throws SQLException {
    try (Connection connection = rig.database().connect()) {
      for (int n = 0; n < OPEN_TRANSACTIONS; n++) {
        TestDatabase.execute(
            connection, "BEGIN; SELECT unstale.evict('open'); PREPARE TRANSACTION '" + n + "'");
        // Keeps their ids apart, as other work would.
        TestDatabase.execute(connection, "SELECT pg_current_xact_id()");
      }
      busy(Stage.OPEN);
      for (int n = 0; n < OPEN_TRANSACTIONS; n++) {
        TestDatabase.execute(connection, "ROLLBACK PREPARED '" + n + "'");
      }
    }
  }

  private void underHeldSnapshot() throws SQLException {
    try (Connection report = rig.database().begin()) {
      TestDatabase.execute(report, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      Drain.ofLargeTransactions(rig, drainRows()).rowsPerSecond();
      rig.settle();
      busy(Stage.HELD);
    }
  }

  private void record(Stage stage, Samples millis) {
    figures.put(stage.figure("p50"), millis.percentile(50));
    figures.put(stage.figure("p99"), millis.percentile(99));
  }
}
