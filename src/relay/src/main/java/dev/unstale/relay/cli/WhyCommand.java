package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.why.Inquiry;
import dev.unstale.relay.cli.why.KeyReport;
import dev.unstale.relay.postgres.Database;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description =
        "Explain one key: its recent rows, what Redis holds, and near misses in its spelling.",
    footer = {
      "",
      "Never prints a value. Exits 1 if something keeps the key from being evicted.",
      "",
      "Example:",
      "  unstale why product:42"
    })
final class WhyCommand implements Callable<Integer> {

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Parameters(paramLabel = "KEY", description = "As the outbox spells it, without any key-prefix.")
  private String key = "";

  @Override
  public Integer call() {
    KeyArguments.checkSize(key);
    try (Database database = invocation.openDatabase();
        RedisRouter redis = invocation.openRouter()) {
      KeyReport report = new Inquiry(key, invocation.keySpace()).run(database, redis);
      output.print(report, report::render);
      return Finding.faults(report.findings()) == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
  }
}
