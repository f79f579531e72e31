package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.Targets;
import dev.unstale.relay.postgres.operator.Targets.Target;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "ack",
    description = "Clear an alarm that waits for an operator.",
    footer = {"", "Example:", "  unstale ack --target eu"})
final class AckCommand implements Callable<Integer> {

  private record Report(String target, @Nullable String cleared) {}

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Override
  public Integer call() {
    return invocation.withDatabase(this::acknowledge);
  }

  private int acknowledge(Database database) {
    String name = invocation.settings().target();
    KnownTargets.requireIfAny(database, name);
    Targets targets = new Targets(database);
    String alarm = targets.named(name).map(Target::alarm).orElse(null);
    if (alarm != null && !targets.acknowledge(name, alarm)) {
      throw new CommandFailure("The alarm has just changed. Read it first: unstale status");
    }
    output.print(
        new Report(name, alarm),
        page ->
            page.line(
                alarm == null
                    ? "Target " + name + " has no alarm."
                    : "Cleared the alarm of target " + name + ": " + alarm));
    return ExitCode.OK;
  }
}
