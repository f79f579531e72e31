package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.audit.Audit;
import dev.unstale.relay.cli.audit.AuditReport;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description = "Compare Redis with the database, and list the keys that are stale.",
    footer = {
      "",
      "A key that is not cached is fine. A NULL value means that the key must not be cached.",
      "Values are compared byte for byte, or by meaning if the column is json or jsonb.",
      "Never prints a value. Exits 1 on a stale key.",
      "",
      "Example:",
      "  unstale audit --query \"SELECT 'product:' || id, to_jsonb(p) FROM products p\""
    })
final class AuditCommand implements Callable<Integer> {

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Option(
      names = "--query",
      required = true,
      paramLabel = "SQL",
      description = "Returns (key, value). It runs read-only, and twice if a key differs.")
  private String query = "";

  @Option(names = "--evict", description = "Queue an eviction of each stale key.")
  private boolean evict;

  @Override
  public Integer call() {
    try (RedisRouter redis = invocation.openRouter()) {
      return invocation.withDatabase(database -> audit(database, redis));
    }
  }

  private int audit(Database database, RedisRouter redis) {
    String target = invocation.settings().target();
    String keyPrefix =
        new Targets(database)
            .named(target)
            .map(Target::keyPrefix)
            .orElse(invocation.settings().keyPrefix());
    AuditReport report =
        new Audit(database, redis, new RedisKeys(target, keyPrefix), evict).run(query, output);
    output.print(report, page -> report.render(page, invocation.hints()));
    return report.isClean() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
