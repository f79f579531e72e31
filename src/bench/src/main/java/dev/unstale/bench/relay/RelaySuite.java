package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Suite;
import dev.unstale.bench.relay.Race.Stage;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The relay's jar at its default settings, beside other ways to relay an outbox. */
@Command(
    name = "relay",
    description = {
      "The relay beside a queue, Debezium, a poller and Redis alone.",
      "Measures: drain, latency, quiet, open, held, puts, shapes, cluster, start, idle, values, backlog, sustained."
    })
public final class RelaySuite extends Suite {
  @Mixin private RelayOptions options = new RelayOptions();

  @Option(
      names = "--chart",
      description = "Where drain and latency are drawn (default: ${DEFAULT-VALUE}).")
  private Path chart = Path.of("src/bench/target/relay.svg");

  private @Nullable RaceReport race;

  @Override
  protected Map<String, Measure> measures() {
    Map<String, Measure> measures = new LinkedHashMap<>();
    for (Stage stage : Stage.values()) {
      measures.put(name(stage), plan -> race(plan).print(stage));
    }
    measures.put("puts", plan -> Puts.run(plan, options));
    measures.put("shapes", plan -> Shapes.run(plan, options));
    measures.put("cluster", plan -> ClusterDrain.run(plan, options));
    measures.put("start", plan -> Footprint.start(plan, options));
    measures.put("idle", plan -> Footprint.idle(plan, options));
    measures.put("values", plan -> Footprint.largeValues(plan, options));
    measures.put("backlog", plan -> LargeBacklog.run(plan, options));
    measures.put("sustained", plan -> Sustained.run(plan, options));
    return measures;
  }

  /** The chosen stages all run when the first is asked for, since they share their processes. */
  private RaceReport race(Plan plan) throws Exception {
    if (race == null) {
      Set<Stage> stages =
          Stream.of(Stage.values())
              .filter(stage -> isChosen(name(stage)))
              .collect(Collectors.toSet());
      race = new RaceReport(plan, Race.run(plan, options, stages));
      if (stages.contains(Stage.DRAIN) && stages.contains(Stage.LATENCY)) {
        race.chart().write(chart);
      }
    }
    return race;
  }

  private static String name(Stage stage) {
    return stage.name().toLowerCase(Locale.ROOT);
  }
}
