package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.model.TargetFigures;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.FiguresQuery;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "targets",
    description = "List the Redis deployments that the outbox feeds, or forget one.",
    footer = {"", "Examples:", "  unstale targets list", "  unstale targets forget eu"},
    subcommands = {TargetsCommand.ListTargets.class, TargetsCommand.Forget.class})
final class TargetsCommand {

  @Command(
      name = "list",
      description = "List the targets. The outbox keeps its rows for the one furthest behind.",
      footer = {"", "Example:", "  unstale targets list --json"})
  static final class ListTargets implements Callable<Integer> {

    private record Listing(List<Target> targets) {}

    @Mixin private Invocation invocation;
    @Mixin private Output output;

    @Override
    public Integer call() {
      return invocation.withDatabase(
          database -> {
            List<Target> targets = new Targets(database).all();
            output.print(new Listing(targets), page -> render(page, targets));
            return ExitCode.OK;
          });
    }

    private static void render(Page page, List<Target> targets) {
      if (targets.isEmpty()) {
        page.line("No targets yet. A relay adds its own when it starts: unstale run");
        return;
      }
      Table table = new Table("TARGET", "LEADER", ">APPLIED UP TO", ">RETENTION", "KEY PREFIX");
      for (Target target : targets) {
        table.row(
            target.name(),
            Objects.requireNonNullElse(
                target.leader(), target.attended() ? "none (outage)" : "none"),
            Units.ago(target.behind()),
            Units.duration(target.retention()),
            target.keyPrefix().isEmpty() ? "-" : Text.key(target.keyPrefix()));
      }
      page.table(table);
    }
  }

  @Command(
      name = "forget",
      description = "Stop keeping rows for a target, and drop its retries and dead letters.",
      footer = {"", "Example:", "  unstale targets forget eu --dry-run"})
  static final class Forget implements Callable<Integer> {

    private record Report(String target, boolean dryRun, long backlog, long deadLetters) {}

    @Mixin private Invocation invocation;
    @Mixin private Output output;

    @Parameters(paramLabel = "NAME", description = "A target whose relays have all been stopped.")
    private String name = "";

    @Option(names = "--dry-run", description = "Say what would happen, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() {
      return invocation.withDatabase(this::forget);
    }

    private int forget(Database database) {
      Target target = KnownTargets.require(database, name);
      TargetFigures lost = new FiguresQuery(database).read(name);
      if (target.attended() || !(dryRun || new Targets(database).forget(name))) {
        throw new CommandFailure(
            "A relay serves target %s, and would add it again. Stop its relays, wait 30s, and retry"
                .formatted(name));
      }
      output.print(
          new Report(name, dryRun, lost.backlog().rows(), lost.deadLetters().rows()),
          page ->
              page.line(
                      "%s target %s (backlog %s, dead letters %s)."
                          .formatted(
                              dryRun ? "Would forget" : "Forgot",
                              name,
                              Units.number(lost.backlog().rows(), lost.backlog().estimated()),
                              Units.number(
                                  lost.deadLetters().rows(), lost.deadLetters().estimated())))
                  .line("Empty the cache in its Redis before anything reads from it again."));
      return ExitCode.OK;
    }
  }
}
