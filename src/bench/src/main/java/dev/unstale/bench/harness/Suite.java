package dev.unstale.bench.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A subcommand that runs all of its measures, or those named on the command line. */
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public abstract class Suite implements Callable<Integer> {
  /** Takes one measurement and prints its part of the report. */
  @FunctionalInterface
  public interface Measure {
    /** Runs as often and as large as the plan says. */
    void run(Plan plan) throws Exception;
  }

  @Spec private CommandSpec spec;
  @Mixin private Plan plan;

  @Parameters(paramLabel = "MEASURE", description = "The measures to run (default: all).")
  private List<String> names = new ArrayList<>();

  /** The measures by name, in the order of the report. */
  protected abstract Map<String, Measure> measures();

  /** Whether this run includes the measure. */
  protected final boolean isChosen(String measure) {
    return names.isEmpty() || names.contains(measure);
  }

  @Override
  public final Integer call() throws Exception {
    Map<String, Measure> measures = measures();
    Collection<String> chosen = names.isEmpty() ? measures.keySet() : names;
    List<Measure> steps = new ArrayList<>();
    for (String name : chosen) {
      Measure measure = measures.get(name);
      if (measure == null) {
        throw new ParameterException(
            spec.commandLine(), "No measure " + name + ". Choose from " + measures.keySet());
      }
      steps.add(measure);
    }
    long start = System.nanoTime();
    for (Measure step : steps) {
      step.run(plan);
      Report.progress("%d s so far", Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }
    return 0;
  }
}
