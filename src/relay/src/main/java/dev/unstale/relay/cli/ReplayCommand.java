package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.Evictions;
import dev.unstale.relay.postgres.operator.Targets;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "replay",
    description = "Evict again all that changed lately.",
    footer = {
      "",
      "A put is replayed as an eviction. Exits 1 if part of that history is gone.",
      "",
      "Example:",
      "  unstale replay --since 10m"
    })
final class ReplayCommand implements Callable<Integer> {

  private record Report(
      String target, Instant since, long rows, boolean dryRun, @Nullable Instant retainedSince) {}

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Option(
      names = "--since",
      required = true,
      paramLabel = "WHEN",
      converter = Since.Converter.class,
      description = "An age such as 10m, or a time such as 2026-03-01T09:30:00Z.")
  private Since since = now -> now;

  @Option(names = "--dry-run", description = "Count the rows, and change nothing.")
  private boolean dryRun;

  @Override
  public Integer call() {
    return invocation.withDatabase(this::replay);
  }

  private int replay(Database database) {
    String target = invocation.settings().target();
    KnownTargets.require(database, target);
    Instant start = since.resolve(new Targets(database).now());
    Evictions.Replay replay = new Evictions(database).replay(target, start, dryRun);
    Report report = new Report(target, start, replay.rows(), dryRun, replay.retainedSince());
    output.print(report, page -> render(page, report));
    return replay.retainedSince() == null ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private void render(Page page, Report report) {
    page.line(
        "%s %s again for target %s, from %s on."
            .formatted(
                dryRun ? "Would queue" : "Queued",
                Units.count(report.rows, "change"),
                report.target,
                Units.time(Objects.requireNonNullElse(report.retainedSince, report.since))));
    if (report.retainedSince != null) {
      page.gap();
      Finding.fault(
              "history",
              "The history from %s to %s is gone."
                  .formatted(Units.time(report.since), Units.time(report.retainedSince)),
              "Cover it with unstale evict --prefix, or unstale audit --evict.")
          .render(page);
    }
  }
}
