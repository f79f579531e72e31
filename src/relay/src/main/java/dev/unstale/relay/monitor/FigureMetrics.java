package dev.unstale.relay.monitor;

import dev.unstale.relay.model.TargetFigures;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The gauges that come from PostgreSQL. They are left out when unknown: a zero would look well. */
final class FigureMetrics implements MultiCollector {
  private final Labels labels;
  private final RecentFigures<TargetFigures> figures;

  FigureMetrics(String target, RecentFigures<TargetFigures> figures) {
    this.labels = Labels.of(RelayMetrics.TARGET, target);
    this.figures = figures;
  }

  @Override
  public MetricSnapshots collect() {
    Optional<TargetFigures> known = figures.get();
    List<MetricSnapshot> gauges = new ArrayList<>(known.map(this::gauges).orElse(List.of()));
    gauges.add(
        gauge(
            "unstale_figures_known",
            "1 if PostgreSQL gave the backlog and the other figures",
            known.isPresent() ? 1 : 0));
    return new MetricSnapshots(gauges);
  }

  private List<MetricSnapshot> gauges(TargetFigures now) {
    return List.of(
        gauge("unstale_backlog_rows", "Committed rows not yet applied", now.backlog().rows()),
        gauge(
            "unstale_lag_seconds",
            "Age of the oldest row not yet applied",
            RelayMetrics.seconds(now.lag())),
        gauge("unstale_retries", "Keys that wait for another attempt", now.retries().rows()),
        gauge("unstale_dead_letters", "Keys that the relay gave up on", now.deadLetters().rows()),
        gauge("unstale_outbox_bytes", "Size of the outbox on disk", now.outboxBytes()),
        gauge("unstale_alarm", "1 while an alarm waits for unstale ack", now.alarmed() ? 1 : 0),
        gauge(
            "unstale_broken_templates",
            "Tracked templates that no longer fit their table",
            now.brokenTemplates()));
  }

  private GaugeSnapshot gauge(String name, String help, Number value) {
    return GaugeSnapshot.builder()
        .name(name)
        .help(help)
        .dataPoint(
            GaugeDataPointSnapshot.builder().labels(labels).value(value.doubleValue()).build())
        .build();
  }
}
