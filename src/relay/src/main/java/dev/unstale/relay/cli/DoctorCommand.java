package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.health.Doctor;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.postgres.Database;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description =
        "Check versions, permissions and settings, and send a canary through the whole path.",
    footer = {
      "",
      "Run it with the relay's own settings. Exits 1 for a fault, and 0 for advice.",
      "",
      "Example:",
      "  unstale doctor --config unstale.yaml"
    })
final class DoctorCommand implements Callable<Integer> {

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long the canary may take. Default: 10s.")
  private Duration timeout = Duration.ofSeconds(10);

  @Override
  public Integer call() {
    try (Database database = invocation.openDatabase();
        RedisRouter redis = invocation.openRouter()) {
      Doctor.Report report = new Doctor(database, redis, invocation.keySpace()).examine(timeout);
      output.print(report, report::render);
      return report.healthy() ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }
}
