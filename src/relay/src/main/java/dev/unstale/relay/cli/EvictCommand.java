package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.EvictReport.Outcome;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Progress;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Poll;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.Evictions;
import dev.unstale.relay.postgres.operator.KeyHistory;
import dev.unstale.relay.postgres.operator.OpenSweeps;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.redis.operator.DirectEvictions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "evict",
    description = "Evict keys, prefixes or tags, from Redis and from every L1.",
    footer = {
      "",
      "Keys and prefixes are literal. Put -- before one that starts with a dash.",
      "",
      "Examples:",
      "  unstale evict product:42 product:43 --wait",
      "  unstale evict --prefix catalog:",
      "  unstale evict --tag category:books --direct"
    })
final class EvictCommand implements Callable<Integer> {

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Parameters(paramLabel = "KEY", arity = "1..*", description = "Without any key-prefix.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--prefix", description = "Evict every key that starts with KEY.")
  private boolean prefix;

  @Option(names = "--tag", description = "Evict every entry that has the tag KEY.")
  private boolean tag;

  @Option(names = "--wait", description = "Wait until this target's relay has done it.")
  private boolean await;

  @Option(names = "--timeout", paramLabel = "TIME", description = "For --wait. Default: 30s.")
  private Duration timeout = Duration.ofSeconds(30);

  @Option(
      names = "--direct",
      description = "Go straight to this target's Redis, for when PostgreSQL is down.")
  private boolean direct;

  @Override
  public Integer call() {
    if (prefix && tag) {
      throw new BadSetting("Give --prefix or --tag, not both");
    }
    names.forEach(KeyArguments::checkSize);
    List<String> keys =
        names.stream().map(name -> tag ? RedisKeys.tag(name) : name).distinct().toList();
    keys.forEach(key -> KeyArguments.checkEvictable(key, prefix, invocation.keySpace()));
    EvictReport report = direct ? evictDirectly(keys) : evictByOutbox(keys);
    output.print(report, page -> report.render(page, invocation.hints()));
    return report.succeeded() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private EvictReport evictByOutbox(List<String> keys) {
    Op op = prefix ? Op.EVICT_PREFIX : Op.EVICT;
    String target = invocation.settings().target();
    try (Database database = invocation.openDatabase()) {
      if (!await) {
        new Evictions(database).append(op, keys);
        return report(keys, Outcome.QUEUED, Map.of());
      }
      KnownTargets.requireIfAny(database, target);
      Targets targets = new Targets(database);
      Instant start = targets.now();
      new Evictions(database).append(op, keys);
      Position head = targets.head();
      boolean done =
          Poll.until(
              () ->
                  targets.positions(target).filter(at -> !at.applied().isBefore(head)).isPresent()
                      && !(prefix && new OpenSweeps(database).anyOf(target, keys)),
              timeout);
      return done
          ? report(
              keys,
              Outcome.EVICTED,
              new KeyHistory(database, target).refusedSince(start, keys, prefix))
          : report(keys, Outcome.TIMED_OUT, Map.of());
    }
  }

  private EvictReport evictDirectly(List<String> keys) {
    try (RedisRouter redis = invocation.openRouter();
        Progress progress = output.progress("Scanning", Progress.UNKNOWN)) {
      DirectEvictions evictions = new DirectEvictions(redis, invocation.keySpace());
      List<Finding> doubts = new ArrayList<>();
      if (!prefix && evictions.lacksAll(keys)) {
        doubts.add(
            Finding.advice(
                "not_found",
                "Redis did not hold "
                    + Text.key(invocation.keySpace().keys().data(keys.get(0)))
                    + (keys.size() > 1 ? " or the others." : "."),
                "If it should have, give this command the relay's key-prefix and redis-url."));
      }
      Map<String, String> refused =
          prefix ? evictions.sweep(keys, progress::add) : evictions.delete(keys);
      // Only now, or an L1 would fill itself again from a key that was about to go.
      if (!evictions.breakStream()) {
        doubts.add(
            Finding.advice(
                "target",
                "No relay has served target "
                    + invocation.settings().target()
                    + " in this Redis, so no L1 may be listening.",
                "Give this command the relay's target and redis-url."));
      }
      return new EvictReport(kind(), keys.size(), Outcome.EVICTED_DIRECTLY, refused, doubts);
    }
  }

  private EvictReport report(List<String> keys, Outcome outcome, Map<String, String> refused) {
    return new EvictReport(kind(), keys.size(), outcome, refused, List.of());
  }

  private String kind() {
    return prefix ? "prefix" : tag ? "tag" : "key";
  }
}
