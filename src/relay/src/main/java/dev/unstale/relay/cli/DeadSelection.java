package dev.unstale.relay.cli;

import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.DeadLetters;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The dead letters that a command is aimed at. Nothing is chosen by default. */
final class DeadSelection {

  /** The chosen ids, newest first. */
  @FunctionalInterface
  interface Pages {
    List<Long> next(long beforeId, int limit);
  }

  @Parameters(paramLabel = "ID", arity = "0..*", description = "Ids from dead list, of any target.")
  private List<Long> ids = new ArrayList<>();

  @Option(names = "--all", description = "All of this target's dead letters.")
  private boolean all;

  @Mixin private DeadFilter filter;

  void check() {
    if (ids.isEmpty() != (all || filter.isSet())) {
      throw new BadSetting(
          "Choose dead letters either by id, or with --all, --key, --error or --since");
    }
  }

  Pages open(Database database, String target) {
    DeadLetters letters = new DeadLetters(database);
    if (ids.isEmpty()) {
      DeadLetters.Filter chosen = filter.resolve(database, target);
      return (beforeId, limit) -> letters.ids(chosen, beforeId, limit);
    }
    List<Long> found = letters.existing(ids);
    Set<Long> missing = new TreeSet<>(ids);
    found.forEach(missing::remove);
    if (!missing.isEmpty()) {
      throw new CommandFailure(
          "There is no dead letter %d, so nothing was done. See: unstale dead list"
              .formatted(missing.iterator().next()));
    }
    return (beforeId, limit) -> found.stream().filter(id -> id < beforeId).limit(limit).toList();
  }
}
