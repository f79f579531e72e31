package dev.unstale.chaos;

import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of the chaos run. */
@Command(
    name = "scripts/chaos",
    description = "Writes and reads through faults, then checks that nothing was lost or stale.",
    footer = "Example: scripts/chaos --commits 1000000 --faults 200",
    showDefaultValues = true)
public final class Chaos implements Callable<Integer> {
  @Option(names = "--commits", description = "Commit at least this many transactions.")
  private int commits = 20_000;

  @Option(names = "--faults", description = "Cause at least this many faults.")
  private int faults = 18;

  @Option(names = "--cluster", description = "Use a Redis Cluster in place of Sentinel.")
  private boolean cluster;

  @Option(
      names = "--seed",
      description = "Repeats a run's choices, though not their timing.",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  private long seed = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);

  @Option(names = "--logs", description = "Where the relays' and readers' logs are kept.")
  private Path logs = Path.of("src/chaos/target/logs");

  @SuppressWarnings("unused") // Picocli reads it.
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  private boolean help;

  /** Exits with 0 if every promise held. */
  public static void main(String[] args) {
    System.exit(new CommandLine(new Chaos()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    return new Run(seed, commits, faults, cluster, logs).perform().isEmpty() ? 0 : 1;
  }
}
