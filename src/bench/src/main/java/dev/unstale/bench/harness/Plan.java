package dev.unstale.bench.harness;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** How often, how large and against whom to measure. */
public final class Plan {
  /** One run of one contender. */
  @FunctionalInterface
  public interface Trial<C> {
    /** Returns the figures of this run by name. */
    Map<String, Double> run(C contender) throws Exception;
  }

  @Option(names = "--runs", description = "Runs of each contender (default: ${DEFAULT-VALUE}).")
  private int runs = 3;

  @Option(
      names = "--scale",
      description = "Multiplies sizes and durations; 0.05 is a smoke test (default: 1).")
  private double scale = 1;

  @Option(names = "--no-peers", description = "Measure Unstale alone.")
  private boolean noPeers;

  /** How many times each contender runs. */
  public int runs() {
    return Math.max(1, runs);
  }

  /** Whether to measure the peers too. */
  public boolean peers() {
    return !noPeers;
  }

  /** A full-size count at this plan's scale, at least 1. */
  public int scaled(int count) {
    return (int) Math.max(1, Math.round(count * scale));
  }

  /** A full-size duration at this plan's scale. */
  public Duration scaled(Duration duration) {
    return Duration.ofNanos(Math.round(duration.toNanos() * scale));
  }

  /**
   * Runs each contender once a round. The order rotates, so that neither drift in the machine nor
   * going first favours one of them.
   */
  public <C> Results<C> interleave(List<C> contenders, Trial<C> trial) throws Exception {
    Results<C> results = new Results<>();
    List<C> order = new ArrayList<>(contenders);
    for (int round = 1; round <= runs(); round++) {
      for (C contender : order) {
        Map<String, Double> figures = trial.run(contender);
        results.add(contender, figures);
        Report.progress("run %d, %s: %s", round, contender, Report.figures(figures));
      }
      Collections.rotate(order, -1);
    }
    return results;
  }
}
