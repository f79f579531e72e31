package dev.unstale.relay.monitor;

import static java.util.Objects.requireNonNull;

import dev.unstale.relay.model.Dependency;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.RelayEvents;
import io.prometheus.metrics.core.datapoints.CounterDataPoint;
import io.prometheus.metrics.core.datapoints.DistributionDataPoint;
import io.prometheus.metrics.core.datapoints.GaugeDataPoint;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The metrics that this process counts itself. Every series exists from the start. */
final class RelayMetrics implements RelayEvents {
  static final String TARGET = "target";

  private static final double[] LATENCY_BUCKETS_SECONDS = {
    0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300
  };

  private final Map<Op, CounterDataPoint> appliedByOp = new EnumMap<>(Op.class);
  private final Map<Dependency, GaugeDataPoint> outages = new EnumMap<>(Dependency.class);
  private final CounterDataPoint keysFound;
  private final CounterDataPoint repairs;
  private final GaugeDataPoint leader;
  private final DistributionDataPoint latency;

  RelayMetrics(String target, PrometheusRegistry registry) {
    Counter applied =
        counter("unstale_applied_total", "Rows applied, without repeats and repairs")
            .labelNames(TARGET, "op")
            .register(registry);
    for (Op op : Op.values()) {
      appliedByOp.put(op, applied.labelValues(target, op.sqlName()));
    }
    Gauge outage =
        gauge("unstale_outage", "1 while this relay cannot use the server")
            .labelNames(TARGET, "dependency")
            .register(registry);
    for (Dependency dependency : Dependency.values()) {
      outages.put(dependency, outage.labelValues(target, label(dependency)));
    }
    // A server counts as away until the daemon has reached it.
    outages.values().forEach(gauge -> gauge.set(1));
    keysFound =
        counter("unstale_keys_found_total", "Keys that existed when they were deleted or replaced")
            .register(registry)
            .labelValues(target);
    repairs =
        counter("unstale_repairs_total", "Repairs begun because a marker was missing or behind")
            .register(registry)
            .labelValues(target);
    leader =
        gauge("unstale_leader", "1 while this relay leads its target")
            .register(registry)
            .labelValues(target);
    latency =
        Histogram.builder()
            .name("unstale_commit_to_apply_seconds")
            .help("Time from the insert of a batch's oldest row until Redis confirmed the batch")
            .labelNames(TARGET)
            .withoutExemplars()
            .classicOnly()
            .classicUpperBounds(LATENCY_BUCKETS_SECONDS)
            .register(registry)
            .labelValues(target);
  }

  @Override
  public void applied(Op op, int rows) {
    requireNonNull(appliedByOp.get(op)).inc(rows);
  }

  @Override
  public void keysFound(long keys) {
    keysFound.inc(keys);
  }

  @Override
  public void batchConfirmed(Duration sinceInsert) {
    // Negative when the database's clock was set back.
    latency.observe(Math.max(0, seconds(sinceInsert)));
  }

  @Override
  public void repairStarted() {
    repairs.inc();
  }

  @Override
  public void leading(boolean leading) {
    leader.set(leading ? 1 : 0);
  }

  @Override
  public void available(Dependency dependency, boolean available) {
    requireNonNull(outages.get(dependency)).set(available ? 0 : 1);
  }

  /** The servers that cannot be used now, spelled as in the metric. */
  List<String> unavailable() {
    return Arrays.stream(Dependency.values())
        .filter(dependency -> requireNonNull(outages.get(dependency)).get() > 0)
        .map(RelayMetrics::label)
        .toList();
  }

  static double seconds(Duration duration) {
    return duration.getSeconds() + duration.getNano() / 1e9;
  }

  private static String label(Dependency dependency) {
    return dependency.name().toLowerCase(Locale.ROOT);
  }

  private static Counter.Builder counter(String name, String help) {
    return Counter.builder().name(name).help(help).labelNames(TARGET).withoutExemplars();
  }

  private static Gauge.Builder gauge(String name, String help) {
    return Gauge.builder().name(name).help(help).labelNames(TARGET).withoutExemplars();
  }
}
