package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.health.Status;
import dev.unstale.relay.cli.health.StatusReader;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.model.Poll;
import dev.unstale.relay.postgres.DatabaseFailure;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description =
        "Show each target's leader, backlog and failures, and what holds the outbox's space.",
    footer = {
      "",
      "Needs Redis only to show Bloom filters. Exits 1 when unhealthy.",
      "",
      "Examples:",
      "  unstale status --watch",
      "  unstale status --json | jq '.targets[].lag_seconds'"
    })
final class StatusCommand implements Callable<Integer> {

  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(2);

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Option(names = "--watch", description = "Show it again every 2 seconds, until Ctrl-C.")
  private boolean watch;

  @Override
  public Integer call() {
    return invocation.withDatabase(
        database -> {
          try (RedisRouter redis =
              invocation.settings().redisIfSet() == null ? null : invocation.openRouter()) {
            StatusReader reader = new StatusReader(database, redis, invocation.hints());
            return watch ? watch(reader) : once(reader);
          }
        });
  }

  private int once(StatusReader reader) {
    Status status = reader.read();
    output.print(status, status::render);
    return status.healthy() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private int watch(StatusReader reader) {
    while (true) {
      Status status;
      try {
        status = reader.read();
      } catch (DatabaseFailure e) {
        status = Status.unknown(e);
      }
      if (!output.refresh(status, status::render)) {
        return status.healthy() ? ExitCode.OK : ExitCode.SOFTWARE;
      }
      Poll.pause(WATCH_INTERVAL);
    }
  }
}
