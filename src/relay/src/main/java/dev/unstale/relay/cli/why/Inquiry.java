package dev.unstale.relay.cli.why;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.health.Leadership;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.why.KeyReport.History;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.KeySpelling;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.model.SweepPlan;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.DatabaseFailure;
import dev.unstale.relay.postgres.Migrations;
import dev.unstale.relay.postgres.operator.KeyHistory;
import dev.unstale.relay.postgres.operator.KeyHistory.Change;
import dev.unstale.relay.postgres.operator.OpenSweeps;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import dev.unstale.relay.redis.operator.CachedKey;
import dev.unstale.relay.redis.operator.NearMisses;
import dev.unstale.relay.redis.operator.NearMisses.Search;
import java.util.ArrayList;
import java.util.List;

/** Asks both servers about one key. If one is away, the other's answer is still reported. */
public final class Inquiry {

  private static final int MAX_ROWS_READ = 200;
  private static final int MAX_ROWS_SHOWN = 10;
  private static final int MAX_SWEEPS_READ = 100;

  private final String key;
  private final Hints hints;
  private final List<Finding> findings = new ArrayList<>();
  private KeySpace space;

  public Inquiry(String key, KeySpace space) {
    this.key = key;
    this.space = space;
    this.hints = new Hints(space.keys().target());
  }

  public KeyReport run(Database database, RedisRouter redis) {
    History history = null;
    CachedKey cached = null;
    Search nearMisses = null;
    try {
      new Migrations(database).requireCurrent();
      askAboutTarget(database);
      history = readHistory(database);
    } catch (DatabaseFailure e) {
      findings.add(Finding.fault("postgres", e));
    }
    try {
      cached = CachedKey.read(redis, space.keys().data(key));
      nearMisses = NearMisses.of(redis, space.keys(), key);
    } catch (RedisFailure e) {
      findings.add(Finding.fault("redis", e));
    }
    Verdict verdict = new Verdict(key, space, findings);
    if (history != null) {
      verdict.onHistory(history);
    }
    if (cached != null && nearMisses != null) {
      verdict.onNearMisses(cached, nearMisses, redis.deployment().url().database());
    }
    if (history != null && cached != null && findings.isEmpty()) {
      verdict.onNothingWrong(history, cached);
    }
    return new KeyReport(key, hints.target(), history, cached, nearMisses, findings);
  }

  private void askAboutTarget(Database database) {
    Target target = new Targets(database).named(hints.target()).orElse(null);
    Leadership.fault(target == null ? Target.unserved(hints.target()) : target, hints)
        .ifPresent(findings::add);
    if (target != null) {
      // What counts is the key that the relay deletes, whatever this command was told.
      space =
          new KeySpace(new RedisKeys(target.name(), target.keyPrefix()), space.allowedPrefixes());
    }
    if (new OpenSweeps(database)
        .oldest(hints.target(), MAX_SWEEPS_READ).stream().anyMatch(open -> covers(open.sweep()))) {
      findings.add(
          Finding.advice(
              "sweep",
              "A sweep that covers " + Text.key(key) + " has not ended yet.",
              "Follow it: " + hints.command("status --watch")));
    }
  }

  private History readHistory(Database database) {
    KeyHistory history = new KeyHistory(database, hints.target());
    List<Change> changes = history.changes(key, new KeySpelling(key).guesses(), MAX_ROWS_READ);
    return new History(
        new Targets(database).now(),
        changes.stream().filter(this::concernsKey).limit(MAX_ROWS_SHOWN).toList(),
        history.retries(key),
        history.deadLetters(key),
        changes.stream()
            .filter(change -> !isSweep(change) && !concernsKey(change))
            .map(Change::cacheKey)
            .distinct()
            .toList(),
        !history.isCutOff());
  }

  private boolean concernsKey(Change change) {
    return isSweep(change)
        ? covers(new Sweep(Sweep.Kind.of(change.op().sqlName()), change.cacheKey()))
        : change.cacheKey().equals(key);
  }

  private static boolean isSweep(Change change) {
    return change.op() == Op.EVICT_PREFIX || change.op() == Op.EVICT_TEMPLATE;
  }

  private boolean covers(Sweep sweep) {
    return new SweepPlan(List.of(sweep), space, false).victim(space.keys().data(key)) != null;
  }
}
