package dev.unstale.relay.monitor;

import io.prometheus.metrics.model.registry.Collector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.Map;

/** Each Bloom filter's rate of false positives. It is left out when unknown. */
final class BloomMetric implements Collector {
  private final String target;
  private final RecentFigures<Map<String, Double>> rates;

  BloomMetric(String target, RecentFigures<Map<String, Double>> rates) {
    this.target = target;
    this.rates = rates;
  }

  @Override
  public GaugeSnapshot collect() {
    GaugeSnapshot.Builder gauge =
        GaugeSnapshot.builder()
            .name("unstale_bloom_false_positive_ratio")
            .help("The share of absent items that a Bloom filter lets through; 1 if out of use");
    rates.get().orElse(Map.of()).forEach((filter, rate) -> gauge.dataPoint(point(filter, rate)));
    return gauge.build();
  }

  private GaugeDataPointSnapshot point(String filter, double rate) {
    Labels labels = Labels.of(RelayMetrics.TARGET, target, "filter", filter);
    return GaugeDataPointSnapshot.builder().labels(labels).value(rate).build();
  }
}
