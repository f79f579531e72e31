package dev.unstale.relay.cli.health;

import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.model.TargetFigures;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.FiguresQuery;
import dev.unstale.relay.postgres.operator.KeyHistory;
import dev.unstale.relay.postgres.operator.OpenSweeps;
import dev.unstale.relay.postgres.operator.SpaceHolders;
import dev.unstale.relay.postgres.operator.SpaceHolders.Holder;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import dev.unstale.relay.postgres.operator.TrackedTables;
import dev.unstale.relay.postgres.operator.TrackedTables.Tracked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the state of every target from PostgreSQL, and judges it. */
public final class StatusReader {

  /** The Java client's default {@code maxStaleness}, past which its caches start to reload. */
  private static final Duration MAX_LAG = Duration.ofSeconds(10);

  private final Database database;
  private final @Nullable RedisRouter redis;
  private final Hints hints;

  /** Redis is needed only to see how full the Bloom filters are. */
  public StatusReader(Database database, @Nullable RedisRouter redis, Hints hints) {
    this.redis = redis;
    this.database = database;
    this.hints = hints;
  }

  public Status read() {
    List<TargetStatus> statuses = new ArrayList<>();
    List<Finding> findings = new ArrayList<>();
    long outboxBytes = 0;
    for (Target target : targets()) {
      TargetFigures figures = new FiguresQuery(database).read(target.name());
      outboxBytes = figures.outboxBytes();
      TargetStatus status =
          TargetStatus.of(
              target,
              figures,
              new OpenSweeps(database).oldest(target.name(), TargetStatus.MAX_SWEEPS));
      statuses.add(status);
      Leadership.fault(target, hints).ifPresent(findings::add);
      Leadership.alarm(target, hints).ifPresent(findings::add);
      judgeLag(status, findings);
      judgeRows(status, findings);
    }
    List<Tracked> broken =
        new TrackedTables(database).all().stream().filter(each -> each.problem() != null).toList();
    for (Tracked each : broken) {
      findings.add(Finding.fault("tracking", describe(each) + ": " + each.problem(), null));
    }
    List<Holder> holders = new SpaceHolders(database).oldest();
    holders.forEach(holder -> findings.add(explain(holder)));
    List<BloomStatus> blooms = new BloomReader(hints, findings::add).read(database, redis);
    findings.sort(Comparator.comparing(Finding::level).reversed());
    return new Status(
        Finding.faults(findings) == 0,
        new Targets(database).now(),
        statuses,
        outboxBytes,
        holders,
        broken,
        blooms,
        findings);
  }

  static String describe(Tracked tracked) {
    return "Template " + Text.key(tracked.template()) + " of " + tracked.table();
  }

  /** A target that was asked for by name is shown even if no relay has ever served it. */
  private List<Target> targets() {
    List<Target> targets = new ArrayList<>(new Targets(database).all());
    boolean known = targets.stream().anyMatch(target -> target.name().equals(hints.target()));
    if (targets.isEmpty() || !(known || hints.isDefault())) {
      targets.add(Target.unserved(hints.target()));
    }
    return targets;
  }

  private void judgeLag(TargetStatus target, List<Finding> findings) {
    String name = target.name();
    if (target.leader() != null && target.lag().compareTo(MAX_LAG) > 0) {
      findings.add(
          Finding.fault(
              "lag",
              "Target " + name + " is " + Units.duration(target.lag()) + " behind.",
              "See whether the backlog shrinks: " + hints.command("status --watch")));
    }
  }

  private void judgeRows(TargetStatus target, List<Finding> findings) {
    String name = target.name();
    if (target.deadLetters() > 0) {
      findings.add(
          Finding.fault(
              "dead_letters",
              "Target " + name + " has dead letters, whose keys may be stale.",
              "See their causes: " + hints.command("dead list", name)));
    }
    Optional<String> refusal = new KeyHistory(database, name).anyRefusal();
    if (refusal.isPresent()) {
      findings.add(
          Finding.fault(
              "retries",
              "Target " + name + " is retrying keys, which may be stale: " + refusal.get(),
              "See which: SELECT cache_key, attempts, error FROM unstale.retry LIMIT 10"));
    }
  }

  private Finding explain(Holder holder) {
    String who = holder.name() + (holder.owner().isEmpty() ? "" : " (" + holder.owner() + ")");
    String literal = "'" + holder.name().replace("'", "''") + "'";
    String terminate = "End it, or: SELECT pg_terminate_backend(" + holder.name() + ")";
    return switch (holder.kind()) {
      case ABSENT_TARGET ->
          holds(
              holder,
              "Target " + who,
              "If it is gone for good: unstale targets forget " + Text.shellWord(holder.name()));
      case OPEN_TRANSACTION -> holds(holder, "The open transaction of process " + who, terminate);
      case HELD_SNAPSHOT -> holds(holder, "The snapshot of process " + who, terminate);
      case PREPARED_TRANSACTION ->
          holds(
              holder,
              "Prepared transaction " + who,
              "Have its coordinator end it, or: ROLLBACK PREPARED " + literal);
      case STANDBY ->
          holds(
              holder,
              "The standby that is fed by process " + who,
              "End the long query on that standby.");
      case REPLICATION_SLOT ->
          holds(
              holder,
              "Replication slot " + who,
              "If nothing needs it: SELECT pg_drop_replication_slot(" + literal + ")");
    };
  }

  private static Finding holds(Holder holder, String who, String fix) {
    return Finding.advice(
        "space",
        who + " has held the outbox's space for " + Units.duration(holder.age()) + ".",
        fix);
  }
}
