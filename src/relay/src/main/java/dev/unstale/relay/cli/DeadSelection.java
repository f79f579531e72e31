package dev.unstale.relay.cli;

import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.DeadLetters;
import dev.unstale.relay.postgres.operator.DeadLetters.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The dead letters that a command is aimed at. Nothing is chosen by default. */
final class DeadSelection {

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

  /** The chosen ids, a page at a time. Each is read only once the one before has been used. */
  Iterable<List<Long>> pages(Database database, String target, int size) {
    DeadLetters letters = new DeadLetters(database);
    if (!ids.isEmpty()) {
      return List.of(ids(require(letters, ids)));
    }
    DeadLetters.Filter chosen = filter.resolve(database, target);
    return () ->
        Stream.iterate(
                letters.page(chosen, null, size),
                page -> !page.isEmpty(),
                page -> letters.page(chosen, page.get(page.size() - 1), size))
            .map(DeadSelection::ids)
            .iterator();
  }

  /** Fails unless every one of these dead letters exists. */
  static List<Place> require(DeadLetters letters, List<Long> ids) {
    List<Place> found = letters.existing(ids);
    Set<Long> missing = new TreeSet<>(ids);
    found.forEach(place -> missing.remove(place.id()));
    if (!missing.isEmpty()) {
      throw new CommandFailure(
          "There is no dead letter %d, so nothing was done. See: unstale dead list"
              .formatted(missing.iterator().next()));
    }
    return found;
  }

  static List<Long> ids(List<Place> places) {
    return places.stream().map(Place::id).toList();
  }
}
