package dev.unstale.relay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.config.Durations;
import dev.unstale.relay.config.Settings;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The {@code unstale} command. */
@Command(
    name = "unstale",
    description = "Keeps Redis and in-process caches in step with PostgreSQL.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Each setting can also come from the environment (--redis-url is UNSTALE_REDIS_URL) or from --config.",
      "Exit status: 0 well, 1 failed or unhealthy, 2 wrong usage or configuration.",
      "",
      "Example:",
      "  unstale run --database-url postgres://app@localhost/shop --redis-url redis://localhost"
    })
public final class Main {
  private static final int HELP_COLUMNS = 100;
  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          MigrateCommand.class,
          StatusCommand.class,
          DeadCommand.class,
          EvictCommand.class,
          ReplayCommand.class,
          WhyCommand.class,
          DoctorCommand.class,
          AuditCommand.class,
          BloomCommand.class,
          TargetsCommand.class,
          AckCommand.class,
          CompletionCommand.class);

  private final SettingFlags flags = new SettingFlags();
  private final Map<String, String> environment;
  private @Nullable Settings settings;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main(Map<String, String> environment) {
    this.environment = environment;
  }

  public static void main(String[] args) {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    System.exit(execute(System.getenv(), out, err, args));
  }

  /** Runs one command in this process, and returns its exit status. */
  public static int execute(
      Map<String, String> environment, PrintWriter out, PrintWriter err, String... args) {
    try {
      return commandLine(environment, args).setOut(out).setErr(err).execute(args);
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** Returns the version in the jar's manifest. */
  static String version() {
    return Objects.requireNonNullElse(
        Main.class.getPackage().getImplementationVersion(), "unpackaged");
  }

  static CommandLine commandLine(Map<String, String> environment, String... args) {
    Main main = new Main(environment);
    CommandLine root = new CommandLine(main);
    commandsFor(args).forEach(root::addSubcommand);
    main.flags.addTo(root.getCommandSpec().version("unstale " + version()));
    tidyHelp(root);
    // Keys are literal, so "@name" is not a file of arguments.
    return root.setExpandAtFiles(false)
        .setUsageHelpWidth(HELP_COLUMNS)
        .setUsageHelpLongOptionsMaxWidth(HELP_COLUMNS / 4)
        .registerConverter(Duration.class, Main::duration)
        .setExecutionStrategy(main::dispatch)
        .setParameterExceptionHandler((e, unused) -> Failures.wrongUsage(e))
        .setExecutionExceptionHandler((e, command, unused) -> Failures.failed(e, command));
  }

  Settings settings() {
    if (settings == null) {
      settings = Settings.load(flags.given(), environment);
    }
    return settings;
  }

  private int dispatch(ParseResult parsed) {
    Integer helped = CommandLine.executeHelpRequest(parsed);
    if (helped != null) {
      return helped;
    }
    CommandLine root = parsed.commandSpec().commandLine();
    if (!parsed.hasSubcommand()) {
      root.usage(root.getErr());
      return CommandLine.ExitCode.USAGE;
    }
    try {
      parsed.originalArgs().forEach(text -> BadSetting.requireDecoded("An argument", text));
      Logging.configure(settings());
    } catch (BadSetting e) {
      return Failures.failed(e, root);
    }
    return new RunLast().execute(parsed);
  }

  /**
   * Picocli is slow to read a command's class, so a command that comes first is the only one read.
   */
  private static List<Class<?>> commandsFor(String... args) {
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                type -> args.length > 0 && type.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    return named.isEmpty() || named.contains(CompletionCommand.class) ? COMMANDS : named;
  }

  private static void tidyHelp(CommandLine command) {
    command.getCommandSpec().usageMessage().abbreviateSynopsis(true).sortOptions(false);
    command.getSubcommands().values().forEach(Main::tidyHelp);
  }

  private static Duration duration(String text) {
    try {
      return Durations.parse(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }
}
