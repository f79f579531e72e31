package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.BloomCatalog;
import dev.unstale.relay.redis.operator.StoredBlooms;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "drop",
    description = "Delete a Bloom filter. Readers that still ask it are told \"maybe\".",
    footer = {"", "Example:", "  unstale bloom drop products"})
final class BloomDropCommand implements Callable<Integer> {
  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Parameters(paramLabel = "NAME", converter = BloomCommand.Name.class, description = "The filter.")
  private String name;

  private record Report(String dropped) {}

  @Override
  public Integer call() {
    return invocation.withDatabase(this::drop);
  }

  private int drop(Database database) {
    RedisKeys keys = invocation.keySpace().keys();
    try (RedisRouter redis = invocation.openRouter()) {
      boolean stored = new StoredBlooms(redis, keys).drop(name);
      if (!new BloomCatalog(database, keys.target()).remove(name) && !stored) {
        throw new CommandFailure(
            "There is no Bloom filter " + name + ". See: " + invocation.hints().command("status"));
      }
    }
    output.print(new Report(name), page -> page.line("Dropped " + name + "."));
    return ExitCode.OK;
  }
}
