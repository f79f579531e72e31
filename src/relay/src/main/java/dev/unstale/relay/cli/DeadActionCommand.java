package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Progress;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.DeadLetters;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Acts on dead letters in batches, each in its own transaction, so it may be interrupted and run
 * again. It goes back from the latest failure, and so never meets a key that it has just retried.
 */
abstract class DeadActionCommand implements Callable<Integer> {

  private static final int BATCH_ROWS = 5000;

  private record Report(long count, boolean dryRun) {}

  @Mixin private Invocation invocation;
  @Mixin private DeadSelection selection;
  @Mixin private Output output;

  @Option(names = "--dry-run", description = "Count them, and change nothing.")
  private boolean dryRun;

  abstract long act(DeadLetters letters, List<Long> ids);

  abstract String summary(String letters, boolean dry, Hints hints);

  @Override
  public Integer call() {
    selection.check();
    return invocation.withDatabase(
        database -> {
          Report report = new Report(actOnAll(database), dryRun);
          String summary =
              report.count == 0
                  ? "No dead letter matches."
                  : summary(Units.count(report.count, "dead letter"), dryRun, invocation.hints());
          output.print(report, page -> page.line(summary));
          return ExitCode.OK;
        });
  }

  private long actOnAll(Database database) {
    String target = invocation.settings().target();
    long count = 0;
    try (Progress progress = output.progress("Dead letters", Progress.UNKNOWN)) {
      for (List<Long> ids : selection.pages(database, target, BATCH_ROWS)) {
        count += dryRun ? ids.size() : act(new DeadLetters(database), ids);
        progress.add(ids.size());
      }
    }
    return count;
  }

  @Command(
      name = "retry",
      description = "Send dead letters through the outbox again, with no attempts used.",
      footer = {
        "",
        "Examples:",
        "  unstale dead retry 17 18",
        "  unstale dead retry --error NOPERM --dry-run"
      })
  static final class Retry extends DeadActionCommand {

    @Override
    long act(DeadLetters letters, List<Long> ids) {
      return letters.requeue(ids);
    }

    @Override
    String summary(String letters, boolean dry, Hints hints) {
      return dry
          ? "Would retry " + letters + "."
          : "Queued " + letters + " again. To follow: " + hints.command("status --watch");
    }
  }

  @Command(
      name = "discard",
      description = "Delete dead letters. Their keys stay in Redis as they are.",
      footer = {"", "Example:", "  unstale dead discard --key session:42 --dry-run"})
  static final class Discard extends DeadActionCommand {

    @Override
    long act(DeadLetters letters, List<Long> ids) {
      return letters.discard(ids);
    }

    @Override
    String summary(String letters, boolean dry, Hints hints) {
      return dry
          ? "Would discard " + letters + "."
          : "Discarded " + letters + "; nothing was evicted.";
    }
  }
}
