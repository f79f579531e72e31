package dev.unstale.relay.cli.health;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.Migrations;
import dev.unstale.relay.postgres.operator.DatabaseFacts;
import dev.unstale.relay.postgres.operator.DatabaseFacts.Server;
import dev.unstale.relay.postgres.operator.TrackedTables;
import dev.unstale.relay.postgres.operator.TrackedTables.Tracked;
import java.util.List;
import java.util.function.Consumer;

/** The doctor's look at PostgreSQL. */
final class PostgresChecks {

  private static final int MAX_GRANTS_NAMED = 3;

  private final Database database;
  private final DatabaseFacts facts;

  PostgresChecks(Database database) {
    this.database = database;
    this.facts = new DatabaseFacts(database);
  }

  void run(Consumer<Finding> found) {
    Server server = facts.server();
    found.accept(judge(server));
    if (!server.autovacuum()) {
      found.accept(
          Finding.advice(
              "autovacuum",
              "Autovacuum is off, so the space of pruned rows is never used again.",
              "Turn it on, or run VACUUM on the tables of schema unstale every few minutes."));
    }
    new Migrations(database).requireCurrent();
    found.accept(
        Finding.ok("schema", "The schema is at version " + Migrations.bundledVersion() + "."));
    found.accept(judgeGrants(server));
    checkTracking(found);
  }

  private Finding judge(Server server) {
    String name = "PostgreSQL " + server.version() + " at " + database.url();
    if (server.majorVersion() < Migrations.OLDEST_POSTGRES) {
      return Finding.fault(
          "postgres", name + " is too old.", "Use " + Migrations.OLDEST_POSTGRES + " or later.");
    }
    return server.readOnly()
        ? Finding.fault("postgres", name + " is read-only.", "Point database-url at the primary.")
        : Finding.ok("postgres", name + " takes writes.");
  }

  private Finding judgeGrants(Server server) {
    String role = "Role " + server.role();
    if (server.superuser()) {
      return Finding.advice(
          "grants",
          role + " is a superuser, which no part of Unstale needs.",
          "Give the relay a role of its own: SELECT unstale.grant_relay('relay_role')");
    }
    List<String> missing = facts.missingGrants();
    if (missing.isEmpty()) {
      return Finding.ok("grants", role + " has the relay's grants.");
    }
    int named = Math.min(missing.size(), MAX_GRANTS_NAMED);
    return Finding.fault(
        "grants",
        role
            + " lacks "
            + String.join(", ", missing.subList(0, named))
            + (missing.size() > named ? " and " + (missing.size() - named) + " more." : "."),
        "As the schema's owner: SELECT unstale.grant_relay('%s')"
            .formatted(server.role().replace("'", "''")));
  }

  /** Broken templates are among the findings of {@link StatusReader}. */
  private void checkTracking(Consumer<Finding> found) {
    List<Tracked> tracked = new TrackedTables(database).all();
    if (!tracked.isEmpty() && tracked.stream().allMatch(each -> each.problem() == null)) {
      found.accept(
          Finding.ok(
              "tracking", "Tracking works for " + Units.count(tracked.size(), "template") + "."));
    }
    for (Tracked each : tracked) {
      if (each.advice() != null) {
        found.accept(
            Finding.advice("tracking", StatusReader.describe(each) + ": " + each.advice(), null));
      }
    }
  }
}
