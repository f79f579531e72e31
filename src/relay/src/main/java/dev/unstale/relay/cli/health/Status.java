package dev.unstale.relay.cli.health;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Page.Tone;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.postgres.operator.OpenSweeps.OpenSweep;
import dev.unstale.relay.postgres.operator.SpaceHolders.Holder;
import dev.unstale.relay.postgres.operator.TrackedTables.Tracked;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** What {@code status} reports. */
public record Status(
    boolean healthy,
    Instant time,
    List<TargetStatus> targets,
    long outboxBytes,
    List<Holder> spaceHolders,
    List<Tracked> brokenTemplates,
    List<BloomStatus> bloomFilters,
    List<Finding> findings) {

  private static final int MAX_SWEEPS_SHOWN = 5;

  /** What {@code --watch} shows while it cannot ask the database. */
  public static Status unknown(RuntimeException cause) {
    List<Finding> findings = List.of(Finding.fault("postgres", cause));
    return new Status(
        false, Instant.now(), List.of(), 0, List.of(), List.of(), List.of(), findings);
  }

  /** The verdict comes first, then the figures, then what to do. */
  public void render(Page page) {
    String at = "at " + Units.time(time);
    if (healthy) {
      page.line(Tone.GOOD, "Healthy", at);
    } else {
      page.line(Tone.BAD, "Unhealthy", at + ": " + Units.count(Finding.faults(findings), "fault"));
    }
    if (!targets.isEmpty()) {
      renderTargets(page);
      renderSweeps(page);
      BloomStatus.render(bloomFilters, time, page);
      page.gap().line("The outbox takes " + Units.bytes(outboxBytes) + ".");
    }
    page.gap();
    findings.forEach(finding -> finding.render(page));
  }

  private void renderTargets(Page page) {
    Table table = new Table("TARGET", "LEADER", ">BACKLOG", ">LAG", ">RETRIES", ">DEAD", ">SWEEPS");
    for (TargetStatus target : targets) {
      int sweeps = target.sweeps().size();
      table.row(
          target.name(),
          target.leader() == null
              ? "none"
              : target.leader() + (target.repairing() ? " (repairing)" : ""),
          Units.number(target.backlog(), target.estimated().contains("backlog")),
          Units.duration(target.lag()),
          Units.number(target.retries(), target.estimated().contains("retries")),
          Units.number(target.deadLetters(), target.estimated().contains("dead_letters")),
          sweeps + (sweeps == TargetStatus.MAX_SWEEPS ? "+" : ""));
    }
    page.gap().table(table);
    if (targets.stream().anyMatch(target -> !target.estimated().isEmpty())) {
      page.line("  ~ is an estimate: there are too many rows to count quickly.");
    }
  }

  private void renderSweeps(Page page) {
    if (targets.stream().allMatch(target -> target.sweeps().isEmpty())) {
      return;
    }
    Table table = new Table("TARGET", "SWEEPING", ">ASKED");
    for (TargetStatus target : targets) {
      for (OpenSweep sweep : target.sweeps().stream().limit(MAX_SWEEPS_SHOWN).toList()) {
        String what =
            switch (sweep.op()) {
              case EVICT_PREFIX -> "prefix " + Text.key(sweep.cacheKey());
              case EVICT_TEMPLATE -> "template " + Text.key(sweep.cacheKey());
              case VOID -> "all that the relay and the Java client have cached";
            };
        table.row(target.name(), what, Units.ago(Duration.between(sweep.requestedAt(), time)));
      }
    }
    page.gap().table(table);
  }
}
