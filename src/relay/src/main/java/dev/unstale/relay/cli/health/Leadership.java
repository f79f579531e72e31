package dev.unstale.relay.cli.health;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.postgres.operator.Targets.Target;
import java.util.Optional;

/** Says why a target's relay cannot vouch for its Redis. */
public final class Leadership {

  private Leadership() {}

  /** Empty unless an alarm waits for an operator. */
  public static Optional<Finding> alarm(Target target, Hints hints) {
    return Optional.ofNullable(target.alarm())
        .map(
            alarm ->
                Finding.fault(
                    "alarm",
                    "Target " + target.name() + " has an alarm: " + alarm,
                    "Once that is dealt with: " + hints.command("ack", target.name())));
  }

  /** Empty while a relay leads it. */
  public static Optional<Finding> fault(Target target, Hints hints) {
    String name = target.name();
    if (target.leader() != null) {
      return Optional.empty();
    }
    return Optional.of(
        target.outage() == null
            ? Finding.fault(
                "leader",
                "Target " + name + " has no leader, so nothing is evicted.",
                "Start a relay: " + hints.command("run", name))
            : Finding.fault(
                "outage",
                "Target " + name + " has an outage: " + target.outage(),
                "Rows wait and use no attempts; the relay goes on by itself once this is mended."));
  }
}
