package dev.unstale.relay.cli;

import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import java.util.List;

/** Keeps a mistyped target from looking like one with nothing to report. */
final class KnownTargets {

  private KnownTargets() {}

  static Target require(Database database, String name) {
    List<Target> all = new Targets(database).all();
    List<String> names = all.stream().map(Target::name).toList();
    if (!names.contains(name)) {
      throw new CommandFailure(
          all.isEmpty()
              ? "No relay has served this database yet. Start one: unstale run"
              : "There is no target " + name + ". The targets are: " + String.join(", ", names));
    }
    return all.get(names.indexOf(name));
  }

  /** For what is plainly empty while there is no target at all. */
  static void requireIfAny(Database database, String name) {
    if (!new Targets(database).all().isEmpty()) {
      require(database, name);
    }
  }
}
