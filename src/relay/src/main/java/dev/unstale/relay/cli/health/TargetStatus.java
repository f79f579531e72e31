package dev.unstale.relay.cli.health;

import dev.unstale.relay.model.TargetFigures;
import dev.unstale.relay.postgres.operator.OpenSweeps.OpenSweep;
import dev.unstale.relay.postgres.operator.Targets.Target;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One target in {@link Status}.
 *
 * @param estimated the names of the figures that were not counted exactly
 * @param sweeps the oldest that are open
 */
public record TargetStatus(
    String name,
    @Nullable String leader,
    long term,
    boolean repairing,
    long backlog,
    Duration lag,
    long retries,
    long deadLetters,
    List<String> estimated,
    List<OpenSweep> sweeps,
    @Nullable String outage,
    @Nullable String alarm) {

  static final int MAX_SWEEPS = 100;

  static TargetStatus of(Target target, TargetFigures figures, List<OpenSweep> sweeps) {
    List<String> estimated =
        Map.of(
                "backlog", figures.backlog(),
                "retries", figures.retries(),
                "dead_letters", figures.deadLetters())
            .entrySet()
            .stream()
            .filter(count -> count.getValue().estimated())
            .map(Map.Entry::getKey)
            .sorted()
            .toList();
    return new TargetStatus(
        target.name(),
        target.leader(),
        target.term(),
        target.repairing(),
        figures.backlog().rows(),
        figures.lag(),
        figures.retries().rows(),
        figures.deadLetters().rows(),
        estimated,
        sweeps,
        target.outage(),
        target.alarm());
  }
}
