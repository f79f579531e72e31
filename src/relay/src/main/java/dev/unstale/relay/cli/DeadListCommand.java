package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.DeadLetters;
import dev.unstale.relay.postgres.operator.DeadLetters.Cause;
import dev.unstale.relay.postgres.operator.DeadLetters.Place;
import dev.unstale.relay.postgres.operator.Failure;
import dev.unstale.relay.postgres.operator.Targets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "list",
    description = "Group the dead letters by cause, then list the latest.",
    footer = {
      "",
      "Examples:",
      "  unstale dead list",
      "  unstale dead list --error NOPERM --since 1h"
    })
final class DeadListCommand implements Callable<Integer> {

  private static final int MAX_LIMIT = 1000;
  private static final int MAX_CAUSES = 20;

  /** To go on, pass {@code nextBefore} to {@code --before}; it is null on the last page. */
  private record Report(
      String target,
      long total,
      boolean estimated,
      List<Cause> causes,
      List<Failure> deadLetters,
      @Nullable Long nextBefore) {}

  @Mixin private Invocation invocation;
  @Mixin private DeadFilter options;
  @Mixin private Output output;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Rows on a page, up to 1000. Default: 20.")
  private int limit = 20;

  @Option(names = "--before", paramLabel = "ID", description = "Start after this dead letter.")
  private @Nullable Long before;

  @Override
  public Integer call() {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new BadSetting(
          "--limit must be from 1 to " + MAX_LIMIT + ". For more, page with --before");
    }
    return invocation.withDatabase(this::list);
  }

  private int list(Database database) {
    DeadLetters letters = new DeadLetters(database);
    DeadLetters.Filter filter = options.resolve(database, invocation.settings().target());
    List<Cause> causes = letters.causes(filter);
    Place after = before == null ? null : DeadSelection.require(letters, List.of(before)).get(0);
    List<Long> ids = DeadSelection.ids(letters.page(filter, after, limit + 1));
    Report report =
        new Report(
            filter.target(),
            causes.stream().mapToLong(Cause::count).sum(),
            causes.stream().anyMatch(Cause::estimated),
            causes.stream().limit(MAX_CAUSES).toList(),
            letters.find(ids.stream().limit(limit).toList()),
            ids.size() > limit ? ids.get(limit - 1) : null);
    Instant now = new Targets(database).now();
    output.print(report, page -> render(page, report, DeadFilter.spell(filter), now));
    return ExitCode.OK;
  }

  private void render(Page page, Report report, String filter, Instant now) {
    String where = (filter.isEmpty() ? "" : " with" + filter) + " on target " + report.target;
    if (report.total == 0) {
      page.line("No dead letters" + where + ".");
      return;
    }
    page.heading(
        (report.estimated ? "About " : "") + Units.count(report.total, "dead letter") + where);
    Table causes = new Table("CAUSE", ">COUNT", ">LATEST", "ERROR");
    List<String> errors = report.causes.stream().map(Cause::error).toList();
    for (Cause cause : report.causes) {
      causes.row(
          label(errors, cause.error()),
          Units.number(cause.count(), cause.estimated()),
          Units.ago(Duration.between(cause.lastFailedAt(), now)),
          cause.error());
    }
    page.gap().table(causes);
    if (report.estimated) {
      page.line("  ~ is an estimate: there are too many rows to count quickly.");
    }
    page.gap().table(rows(report.deadLetters, errors, now)).gap();
    Hints hints = invocation.hints();
    if (report.nextBefore != null) {
      page.line(
          "Next page: " + hints.command("dead list" + filter + " --before " + report.nextBefore));
    }
    page.line(
        "Once the cause is mended: "
            + hints.command("dead retry" + (filter.isEmpty() ? " --all" : filter)));
  }

  private static Table rows(List<Failure> letters, List<String> errors, Instant now) {
    Table table = new Table(">ID", "CAUSE", ">FAILED", ">ATTEMPTS", "OP", "KEY");
    for (Failure letter : letters) {
      table.row(
          letter.id(),
          label(errors, letter.error()),
          Units.ago(Duration.between(letter.lastFailedAt(), now)),
          letter.attempts(),
          letter.op(),
          Text.key(letter.cacheKey()));
    }
    return table;
  }

  /** Errors are long, so rows refer to them by a letter. */
  private static String label(List<String> errors, String error) {
    return errors.contains(error) ? Character.toString('A' + errors.indexOf(error)) : "other";
  }
}
