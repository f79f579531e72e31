package dev.unstale.bench.relay;

import static dev.unstale.bench.relay.Race.Stage.DRAIN;
import static dev.unstale.bench.relay.Race.Stage.LATENCY;
import static dev.unstale.bench.relay.Race.Stage.QUIET;
import static dev.unstale.bench.relay.Reader.DEBEZIUM;
import static dev.unstale.bench.relay.Reader.DEBEZIUM_TUNED;
import static dev.unstale.bench.relay.Reader.FLOOR;
import static dev.unstale.bench.relay.Reader.QUEUE;
import static dev.unstale.bench.relay.Reader.UNSTALE;

import dev.unstale.bench.harness.Chart;
import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Results;
import dev.unstale.bench.harness.Table;
import dev.unstale.bench.harness.Targets;
import dev.unstale.bench.relay.Race.Stage;
import java.util.List;
import java.util.stream.Stream;

/** Prints the stages of a {@link Race}. */
record RaceReport(Plan plan, Results<Reader> results) {
  private static final List<String> PERCENTILES = List.of("p50", "p99");

  void print(Stage stage) {
    switch (stage) {
      case DRAIN -> drain();
      case LATENCY -> latency();
      case QUIET -> quiet();
      case OPEN ->
          besideOrdinaryLatency(
              stage, "among %,d open transactions".formatted(Race.OPEN_TRANSACTIONS));
      case HELD -> held();
    }
  }

  Chart chart() {
    Chart chart = new Chart();
    panel(chart, "Drain, rows/s (more is better)", DRAIN, "large");
    for (String percentile : PERCENTILES) {
      panel(
          chart,
          "Commit to delete at 1,000 rows/s, " + percentile + " in ms (less is better)",
          LATENCY,
          percentile);
    }
    return chart;
  }

  private void drain() {
    Report.heading("Drain");
    Table table =
        new Table(
            "Reader",
            "Rows",
            "20 transactions, rows/s",
            Drain.SMALL_TRANSACTION_ROWS + " rows a transaction, rows/s");
    for (Reader reader : readers(DRAIN)) {
      double rows = plan.scaled(reader.drainRows());
      table.row(reader, rows, cell(reader, DRAIN, "large"), cell(reader, DRAIN, "small"));
    }
    table.print();
    if (plan.peers()) {
      Targets targets = new Targets();
      for (String size : List.of("large", "small")) {
        double debezium =
            Math.min(ratio(DEBEZIUM, DRAIN, size), ratio(DEBEZIUM_TUNED, DRAIN, size));
        targets.atLeast(
            "Times the tuned queue, " + size + " transactions", ratio(QUEUE, DRAIN, size), 2);
        targets.atLeast("Times the faster Debezium, " + size + " transactions", debezium, 10);
      }
      targets.atLeast("Share of Redis alone", ratio(FLOOR, DRAIN, "large"), 0.5).print();
    }
  }

  private void latency() {
    Report.heading("Commit to delete at 1,000 rows/s");
    table(LATENCY, PERCENTILES, "Reader", "p50, ms", "p99, ms");
    if (plan.peers()) {
      againstDebezium(LATENCY, 0.5).print();
    }
  }

  private void quiet() {
    Report.heading("Commit to delete at 4 rows/s");
    table(
        QUIET,
        List.of("p50", "p99", "reader", "postgres"),
        "Reader",
        "p50, ms",
        "p99, ms",
        "Reader, % of a core",
        "PostgreSQL, % of a core");
    if (plan.peers()) {
      againstDebezium(QUIET, 1)
          .atMost("CPU of both over tuned Debezium's", ratio(DEBEZIUM_TUNED, QUIET, "cpu"), 1)
          .print();
    }
  }

  private void held() {
    int rows = plan.scaled(UNSTALE.drainRows());
    besideOrdinaryLatency(Stage.HELD, "after %,d rows under a held snapshot".formatted(rows));
    Targets targets = new Targets();
    for (String percentile : PERCENTILES) {
      double without = results.of(UNSTALE, LATENCY.figure(percentile)).median();
      double with = results.of(UNSTALE, Stage.HELD.figure(percentile)).median();
      targets.atMost(percentile + " over that with no snapshot held", with / without, 1.2);
    }
    targets.print();
  }

  private void besideOrdinaryLatency(Stage stage, String condition) {
    Report.heading("Commit to delete " + condition);
    Table table = new Table("Reader", "p50, ms", "p99, ms", "p50 without", "p99 without");
    for (Reader reader : readers(stage)) {
      table.row(
          reader,
          cell(reader, stage, "p50"),
          cell(reader, stage, "p99"),
          cell(reader, LATENCY, "p50"),
          cell(reader, LATENCY, "p99"));
    }
    table.print();
  }

  private Targets againstDebezium(Stage stage, double target) {
    Targets targets = new Targets();
    for (String percentile : PERCENTILES) {
      targets.atMost(
          percentile + " over tuned Debezium's", ratio(DEBEZIUM_TUNED, stage, percentile), target);
    }
    return targets;
  }

  private void table(Stage stage, List<String> figures, String... headings) {
    Table table = new Table(headings);
    for (Reader reader : readers(stage)) {
      table.row(
          Stream.concat(
                  Stream.of(reader), figures.stream().map(figure -> cell(reader, stage, figure)))
              .toArray());
    }
    table.print();
  }

  private void panel(Chart chart, String title, Stage stage, String figure) {
    chart.panel(
        title,
        readers(stage).stream()
            .map(
                reader ->
                    new Chart.Bar(
                        reader.toString(),
                        results.of(reader, stage.figure(figure)),
                        reader == UNSTALE))
            .toList());
  }

  private List<Reader> readers(Stage stage) {
    return plan.peers() ? stage.readers() : List.of(UNSTALE);
  }

  private Object cell(Reader reader, Stage stage, String figure) {
    return results.has(reader, stage.figure(figure))
        ? results.of(reader, stage.figure(figure))
        : "";
  }

  private double ratio(Reader peer, Stage stage, String figure) {
    return results.ratio(UNSTALE, peer, stage.figure(figure));
  }
}
