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
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Asks both servers about one key. If one is away, the other's answer is still reported. */
public final class Inquiry {

  private static final int MAX_ROWS_READ = 200;
  private static final int MAX_ROWS_SHOWN = 10;
  private static final int MAX_SWEEPS_READ = 100;

  private final String key;
  private final Hints hints;
  private final List<Finding> findings = Collections.synchronizedList(new ArrayList<>());
  private KeySpace space;

  public Inquiry(String key, KeySpace space) {
    this.key = key;
    this.space = space;
    this.hints = new Hints(space.keys().target());
  }

  public KeyReport run(Database database, RedisRouter redis) {
    boolean postgresAnswers = ask("postgres", () -> askAboutTarget(database)) != null;
    // Each search reads up to a million entries, on a server of its own.
    CompletableFuture<History> reading =
        CompletableFuture.supplyAsync(
            () -> postgresAnswers ? ask("postgres", () -> readHistory(database)) : null);
    CachedKey cached = ask("redis", () -> CachedKey.read(redis, space.keys().data(key)));
    Search nearMisses =
        cached == null ? null : ask("redis", () -> NearMisses.of(redis, space.keys(), key));
    History history = reading.join();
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

  /** Null if the server fails, which is then a finding. */
  private <T> @Nullable T ask(String server, Supplier<T> question) {
    try {
      return question.get();
    } catch (DatabaseFailure | RedisFailure e) {
      findings.add(Finding.fault(server, e));
      return null;
    }
  }

  private Target askAboutTarget(Database database) {
    new Migrations(database).requireCurrent();
    Optional<Target> known = new Targets(database).named(hints.target());
    Target target = known.orElse(Target.unserved(hints.target()));
    Leadership.fault(target, hints).ifPresent(findings::add);
    Leadership.alarm(target, hints).ifPresent(findings::add);
    if (target.repairing() && target.leader() != null) {
      findings.add(
          Finding.advice(
              "repairing",
              "The relay is applying rows again, which Redis may have lost.",
              "Follow it: " + hints.command("status --watch")));
    }
    if (known.isPresent()) {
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
    return target;
  }

  private History readHistory(Database database) {
    KeyHistory history = new KeyHistory(database, hints.target());
    KeyHistory.Search search = history.changes(key, new KeySpelling(key).guesses(), MAX_ROWS_READ);
    List<Change> changes = search.changes();
    return new History(
        new Targets(database).now(),
        changes.stream()
            .filter(change -> reachesKey(change.op(), change.cacheKey()))
            .limit(MAX_ROWS_SHOWN)
            .toList(),
        history.retries(key),
        history.deadLetters(key).stream()
            .filter(dead -> reachesKey(Op.of(dead.op()), dead.cacheKey()))
            .toList(),
        changes.stream()
            .filter(change -> !isSweep(change.op()) && !change.cacheKey().equals(key))
            .map(Change::cacheKey)
            .distinct()
            .toList(),
        search.complete() && changes.size() < MAX_ROWS_READ);
  }

  private boolean reachesKey(Op op, String cacheKey) {
    return isSweep(op)
        ? covers(new Sweep(Sweep.Kind.of(op.sqlName()), cacheKey))
        : cacheKey.equals(key);
  }

  private static boolean isSweep(Op op) {
    return op == Op.EVICT_PREFIX || op == Op.EVICT_TEMPLATE;
  }

  private boolean covers(Sweep sweep) {
    return new SweepPlan(List.of(sweep), space, false).victim(space.keys().data(key)) != null;
  }
}
