package dev.unstale.bench;

import dev.unstale.bench.bloom.BloomSuite;
import dev.unstale.bench.client.ClientSuite;
import dev.unstale.bench.commands.CommandsSuite;
import dev.unstale.bench.relay.RelaySuite;
import dev.unstale.bench.spring.SpringSuite;
import dev.unstale.bench.sql.SqlSuite;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** Runs one suite of benchmarks. */
@Command(
    name = "scripts/bench",
    description = "Prints Markdown on standard output, and progress on standard error.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    subcommands = {
      RelaySuite.class,
      SpringSuite.class,
      ClientSuite.class,
      SqlSuite.class,
      BloomSuite.class,
      CommandsSuite.class,
    })
public final class Bench {
  private Bench() {}

  /** Exits explicitly, since some peers leave threads running. */
  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }
}
