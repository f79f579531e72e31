package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.config.Spelling;
import dev.unstale.relay.postgres.DatabaseFailure;
import java.util.Collection;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ended a command into one line and an exit status. */
final class Failures {
  private Failures() {}

  static int wrongUsage(ParameterException e) {
    CommandSpec command = e.getCommandLine().getCommandSpec();
    String problem =
        e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()
            ? unknown(unmatched.getUnmatched().get(0), command)
            : String.valueOf(e.getMessage()).replaceAll("^Error: |\\.$", "") + ".";
    // An argument in the wrong place is quoted back, with any password in it.
    String masked = problem.replaceAll("(://|-password=).*", "$1...");
    print(e.getCommandLine(), masked + " See: " + command.qualifiedName() + " --help");
    return ExitCode.USAGE;
  }

  static int failed(Exception e, CommandLine command) {
    boolean explained =
        e instanceof BadSetting || e instanceof DatabaseFailure || e instanceof RedisFailure;
    if (!explained) {
      LoggerFactory.getLogger(Main.class).debug("The command failed", e);
    }
    print(command, Objects.requireNonNullElse(e.getMessage(), e.toString()));
    return e instanceof BadSetting ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  private static String unknown(String argument, CommandSpec command) {
    String name = argument.split("=", 2)[0];
    boolean option = name.startsWith("-");
    Collection<String> known = (option ? command.optionsMap() : command.subcommands()).keySet();
    if (known.isEmpty()) {
      return "Unexpected argument " + name + ".";
    }
    return "Unknown %s %s. Did you mean %s?"
        .formatted(option ? "option" : "command", name, Spelling.nearest(name, known));
  }

  private static void print(CommandLine command, String message) {
    command.getErr().println("unstale: " + Text.safe(message));
  }
}
