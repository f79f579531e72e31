package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.DeadLetters;
import dev.unstale.relay.postgres.operator.Failure;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "show",
    description = "Show dead letters in full.",
    footer = {"", "Examples:", "  unstale dead show 17", "  unstale dead show --key product:42"})
final class DeadShowCommand implements Callable<Integer> {

  private static final int MAX_SHOWN = 100;

  /** If {@code more} is true, these are only some of those that match. */
  private record Report(List<Failure> deadLetters, boolean more) {}

  @Mixin private Invocation invocation;
  @Mixin private DeadSelection selection;
  @Mixin private Output output;

  @Override
  public Integer call() {
    selection.check();
    return invocation.withDatabase(this::show);
  }

  private int show(Database database) {
    Iterator<List<Long>> pages =
        selection.pages(database, invocation.settings().target(), MAX_SHOWN + 1).iterator();
    List<Long> ids = pages.hasNext() ? pages.next() : List.of();
    Report report =
        new Report(
            new DeadLetters(database).find(ids.stream().limit(MAX_SHOWN).toList()),
            ids.size() > MAX_SHOWN);
    output.print(report, page -> render(page, report));
    return ExitCode.OK;
  }

  private static void render(Page page, Report report) {
    if (report.deadLetters.isEmpty()) {
      page.line("No dead letter matches.");
    }
    for (Failure letter : report.deadLetters) {
      page.heading("Dead letter " + letter.id())
          .table(
              new Table()
                  .row("Key", Text.wholeKey(letter.cacheKey()))
                  .row(
                      "Op",
                      letter.op()
                          + (letter.version() == null ? "" : " at version " + letter.version()))
                  .row("Target", letter.target())
                  .row("Error", letter.error())
                  .row("Attempts", letter.attempts())
                  .row("First failed", Units.time(letter.failingSince()))
                  .row("Last failed", Units.time(letter.lastFailedAt())));
    }
    if (report.more) {
      page.gap()
          .line(
              "These are only " + MAX_SHOWN + " of them. Page through all with: unstale dead list");
    }
  }
}
