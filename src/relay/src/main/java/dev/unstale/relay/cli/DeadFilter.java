package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.DeadLetters;
import dev.unstale.relay.postgres.operator.Targets;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose among a target's dead letters. Given together, all must match. */
final class DeadFilter {

  @Option(names = "--key", paramLabel = "KEY", description = "Only those of exactly this key.")
  private @Nullable String key;

  @Option(
      names = "--error",
      paramLabel = "TEXT",
      description = "Only those whose error has this text.")
  private @Nullable String error;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      converter = Since.Converter.class,
      description = "Only those that last failed within an age (10m) or since a time.")
  private @Nullable Since since;

  boolean isSet() {
    return key != null || error != null || since != null;
  }

  DeadLetters.Filter resolve(Database database, String target) {
    // Most likely an unset shell variable, and it would match everything.
    if (error != null && error.isBlank()) {
      throw new BadSetting("--error must not be empty");
    }
    KnownTargets.requireIfAny(database, target);
    return new DeadLetters.Filter(
        target, key, error, since == null ? null : since.resolve(new Targets(database).now()));
  }

  /** The same choice as options of a suggested command. */
  static String spell(DeadLetters.Filter filter) {
    return (filter.key() == null ? "" : " --key " + Hints.key(filter.key()))
        + (filter.error() == null ? "" : " --error " + Text.shellWord(filter.error()))
        + (filter.since() == null ? "" : " --since " + filter.since());
  }
}
