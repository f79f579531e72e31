package dev.unstale.bench.harness;

import java.time.Duration;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs one JMH method in one fork, so that {@link Plan#interleave} can alternate contenders. */
public final class Jmh {
  private static final Duration ITERATION = Duration.ofMillis(500);

  private Jmh() {}

  /** Options for the method's average time; add {@code param} or {@code threads} as needed. */
  public static ChainedOptionsBuilder options(Plan plan, Class<?> benchmark, String method) {
    TimeValue iteration = TimeValue.nanoseconds(plan.scaled(ITERATION).toNanos());
    return new OptionsBuilder()
        .include(Pattern.quote(benchmark.getName() + "." + method) + "$")
        .mode(Mode.AverageTime)
        .forks(1)
        .warmupIterations(4)
        .warmupTime(iteration)
        .measurementIterations(3)
        .measurementTime(iteration)
        .shouldFailOnError(true)
        .verbosity(VerboseMode.SILENT);
  }

  /** The score, in the benchmark's {@code OutputTimeUnit} per operation. */
  public static double score(ChainedOptionsBuilder options) throws RunnerException {
    return new Runner(options.build()).runSingle().getPrimaryResult().getScore();
  }
}
