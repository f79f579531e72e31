package dev.unstale.relay.cli.health;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Page.Tone;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Poll;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.DatabaseFailure;
import dev.unstale.relay.postgres.operator.Evictions;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import dev.unstale.relay.redis.operator.Canary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Checks each server by itself, then the relay between them, then the whole path. */
public final class Doctor {

  /** What {@code doctor} reports. */
  public record Report(boolean healthy, List<Finding> findings) {

    public void render(Page page) {
      findings.forEach(finding -> finding.render(page));
      if (healthy) {
        page.gap().line(Tone.GOOD, "No faults.", "");
      } else {
        page.gap().line(Tone.BAD, Units.count(Finding.faults(findings), "fault") + ".", "");
      }
    }
  }

  private final Database database;
  private final RedisRouter redis;
  private final KeySpace space;
  private final Hints hints;
  private final List<Finding> findings = new ArrayList<>();

  public Doctor(Database database, RedisRouter redis, KeySpace space) {
    this.database = database;
    this.redis = redis;
    this.space = space;
    this.hints = new Hints(space.keys().target());
  }

  /** One server's fault does not hide the other's. */
  public Report examine(Duration canaryTimeout) {
    boolean postgresWorks = passes("postgres", new PostgresChecks(database)::run);
    boolean redisWorks = passes("redis", new RedisChecks(redis, space)::run);
    boolean relayWorks = postgresWorks && passes("relay", this::checkRelay);
    if (postgresWorks) {
      passes("status", this::checkStatus);
    }
    if (redisWorks && relayWorks) {
      passes("canary", found -> found.accept(sendCanary(canaryTimeout)));
    } else {
      findings.add(Finding.advice("canary", "No canary was sent.", "Mend the faults above first."));
    }
    return new Report(Finding.faults(findings) == 0, findings);
  }

  private boolean passes(String check, Consumer<Consumer<Finding>> checks) {
    long faultsBefore = Finding.faults(findings);
    try {
      checks.accept(findings::add);
    } catch (DatabaseFailure | RedisFailure e) {
      findings.add(Finding.fault(check, e));
    }
    return Finding.faults(findings) == faultsBefore;
  }

  private void checkRelay(Consumer<Finding> found) {
    Optional<Target> known = new Targets(database).named(hints.target());
    Target target = known.orElse(Target.unserved(hints.target()));
    Optional<Finding> absence = Leadership.fault(target, hints);
    found.accept(
        absence.orElse(
            Finding.ok("leader", "Relay " + target.leader() + " leads " + target.name() + ".")));
    if (absence.isEmpty() && !target.keyPrefix().equals(space.keys().keyPrefix())) {
      found.accept(
          Finding.fault(
              "key_prefix",
              "The relay's key-prefix is \"%s\", and this command's is \"%s\"."
                  .formatted(target.keyPrefix(), space.keys().keyPrefix()),
              "Give relays, clients and commands the same key-prefix."));
    }
  }

  private void checkStatus(Consumer<Finding> found) {
    new StatusReader(database, redis, hints)
        .read().findings().stream().filter(finding -> !findings.contains(finding)).forEach(found);
  }

  private Finding sendCanary(Duration timeout) {
    Canary canary = new Canary(redis, space.keys(), timeout);
    new Evictions(database).append(Op.EVICT, List.of(canary.key()));
    long committed = System.nanoTime();
    if (!Poll.until(canary::isDeleted, timeout)) {
      return Finding.fault(
          "canary",
          "A canary key was still in Redis " + Units.duration(timeout) + " after its eviction.",
          "Unless the relay is behind, it uses another Redis or database number: compare the URLs.");
    }
    Duration took = Duration.ofNanos(System.nanoTime() - committed);
    if (!Poll.until(canary::isAnnounced, timeout)) {
      return Finding.fault(
          "canary",
          "A canary key was deleted, but not announced on " + space.keys().stream() + ".",
          "Check that the relay of this Redis has the target name " + hints.target() + ".");
    }
    return Finding.ok(
        "canary",
        "A canary went from the outbox to Redis in %s, and was announced to L1 caches."
            .formatted(took.toMillis() == 0 ? "under 1ms" : Units.duration(took)));
  }
}
