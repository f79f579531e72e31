package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.MigrationScript;
import dev.unstale.relay.postgres.Migrations;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "migrate",
    description = "Install or upgrade the schema, or print it for a DBA.",
    footer = {
      "",
      "Examples:",
      "  unstale migrate --database-url postgres://owner@localhost/shop",
      "  unstale migrate --sql > unstale.sql"
    })
final class MigrateCommand implements Runnable {
  private record Report(int version, boolean changed) {}

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Option(names = "--sql", description = "Print the SQL, and connect to nothing.")
  private boolean sql;

  @Option(
      names = "--after",
      paramLabel = "VERSION",
      description = "With --sql: print only the upgrade from this schema version.")
  private int after;

  @Override
  public void run() {
    int version = Migrations.bundledVersion();
    if (after < 0 || after > version || (after > 0 && !sql)) {
      throw new BadSetting("--after needs --sql, and a schema version from 0 to " + version);
    }
    if (sql) {
      invocation.out().print(MigrationScript.after(after));
      if (invocation.out().checkError()) {
        throw new CommandFailure("The script could not be written in full. Is the disk full?");
      }
      return;
    }
    try (Database database = invocation.openDatabase()) {
      boolean changed = new Migrations(database).migrateIfNeeded() > 0;
      output.print(
          new Report(version, changed),
          page ->
              page.line(
                  "The schema is "
                      + (changed ? "now" : "already")
                      + " at version "
                      + version
                      + "."));
    }
  }
}
