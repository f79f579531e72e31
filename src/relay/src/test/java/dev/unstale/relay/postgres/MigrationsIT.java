package dev.unstale.relay.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.PgBouncer;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MigrationsIT {
  private static final int VERSION = Migrations.bundledVersion();
  private static final String HISTORY =
      """
      SELECT version, description, type, script, checksum, success
      FROM unstale.flyway_schema_history WHERE version IS NOT NULL ORDER BY installed_rank
      """;

  private final TestDatabase db = PostgresServer.shared().createDatabase();
  @TempDir private Path folder;

  @Test
  void ofThreeRelaysThatStartAtOnceOneMigrates() throws SQLException {
    db.execute("ALTER DATABASE " + db.name() + " SET default_transaction_isolation = serializable");
    List<CompletableFuture<Integer>> relays;
    // Holding the migrators' lock lines all three up, after each has seen that there is no schema.
    try (Connection gate = db.begin()) {
      TestDatabase.execute(
          gate, "SELECT pg_advisory_xact_lock(hashtext('unstale'), hashtext('migrate'))");
      relays =
          Stream.generate(
                  () ->
                      CompletableFuture.supplyAsync(
                          () -> migrate(db), task -> new Thread(task).start()))
              .limit(3)
              .toList();
      String waiting =
          "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = ?";
      await().atMost(Duration.ofSeconds(30)).until(() -> db.queryLong(waiting, db.name()) == 3);
    }
    assertThat(relays.stream().map(CompletableFuture::join))
        .containsExactlyInAnyOrder(0, 0, VERSION);
  }

  @Test
  void leavesTheApplicationsOwnHistoryAlone() {
    db.execute("CREATE TABLE flyway_schema_history AS SELECT '99' AS version");
    assertThat(migrate(db)).isEqualTo(VERSION);
    assertThat(db.queryStrings("TABLE public.flyway_schema_history")).containsExactly("99");
  }

  @Test
  void worksThroughPgBouncerAndLeavesNothingInItsOneSession() {
    try (PgBouncer pooler = PgBouncer.start(db, "default_pool_size = 1")) {
      TestDatabase pooled = pooler.database();
      String state =
          """
          SELECT name, setting, current_user FROM pg_settings
          WHERE source = 'session' AND name <> 'transaction_isolation'
          """;
      var before = pooled.queryRows(state);
      assertThat(migrate(pooled)).isEqualTo(VERSION);
      assertThat(pooled.queryRows(state)).isEqualTo(before);
      assertThat(
              pooled.queryLong(
                  "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"))
          .isZero();
    }
  }

  @Test
  void thePrintedScriptLeavesTheHistoryThatFlywayWould() throws IOException {
    psql(MigrationScript.after(0)).orThrow();
    TestDatabase byFlyway = PostgresServer.shared().createDatabase();
    migrate(byFlyway);
    assertThat(db.queryRows(HISTORY)).hasSize(VERSION).isEqualTo(byFlyway.queryRows(HISTORY));

    TestDatabase relay = db.createRole();
    assertThatThrownBy(() -> migrate(relay)).hasMessageContaining("grant_relay");
    db.execute("SELECT unstale.grant_relay(?)", relay.user());
    assertThat(migrate(relay)).isZero();
  }

  @Test
  void flywayUpgradesWhatTheScriptInstalled() throws IOException {
    installFirstVersion();
    try (Database database = DatabaseIT.open(db.url())) {
      Migrations migrations = new Migrations(database);
      assertThatThrownBy(migrations::requireCurrent)
          .hasMessageContainingAll("version 1,", "unstale migrate");
      assertThat(migrations.migrateIfNeeded()).isEqualTo(VERSION - 1);
      migrations.requireCurrent();
    }
  }

  @Test
  void anUpgradeScriptFitsOnlyItsOwnVersion() throws IOException {
    installFirstVersion();
    assertThat(psql(MigrationScript.after(2)).stderr()).contains("for a schema at version 2");
    psql(MigrationScript.after(1)).orThrow();
    assertThat(migrate(db)).isZero();
  }

  @Test
  void givesUpOnALockAndLeavesNothingHalfDone() throws SQLException {
    db.execute("CREATE SCHEMA unstale");
    try (Connection rival = db.begin()) {
      TestDatabase.execute(rival, "CREATE TABLE unstale.target ()");
      assertThatThrownBy(() -> migrate(db))
          .hasMessageContaining("lock timeout")
          .isInstanceOfSatisfying(DatabaseFailure.class, e -> assertThat(e.isOutage()).isTrue());
    }
    assertThat(db.queryStrings("SELECT tablename FROM pg_tables WHERE schemaname = 'unstale'"))
        .isEmpty();
    assertThat(migrate(db)).isEqualTo(VERSION);
  }

  @Test
  void refusesANewerSchemaAndNamesBothVersions() {
    migrate(db);
    db.execute("UPDATE unstale.flyway_schema_history SET version = '99' WHERE version = '1'");
    assertThatThrownBy(() -> migrate(db))
        .hasMessageContaining("version 99, newer than this program's " + VERSION)
        .isInstanceOfSatisfying(DatabaseFailure.class, e -> assertThat(e.isOutage()).isFalse());
  }

  @Test
  void theJarMigratesAndThenStartsWithoutLoadingFlyway() {
    Map<String, String> environment =
        Map.of("UNSTALE_DATABASE_URL", db.url(), "JDK_JAVA_OPTIONS", "-verbose:class");
    assertThat(RelayProcess.command(environment, "migrate").orThrow().stdout())
        .contains("org.flywaydb", "now at version " + VERSION);
    assertThat(RelayProcess.command(environment, "migrate").orThrow().stdout())
        .contains("already")
        .doesNotContain("org.flywaydb");
  }

  private void installFirstVersion() throws IOException {
    String script = MigrationScript.after(0);
    psql(script.substring(0, script.indexOf("-- V2__")) + "COMMIT;").orThrow();
  }

  private CommandResult psql(String script) throws IOException {
    Path file = Files.writeString(folder.resolve("script.sql"), script);
    return CommandResult.of(
        new ProcessBuilder(
            Programs.postgres("psql"),
            "-X",
            "-v",
            "ON_ERROR_STOP=1",
            "-f",
            file.toString(),
            db.url()));
  }

  private static int migrate(TestDatabase target) {
    try (Database database = DatabaseIT.open(target.url())) {
      return new Migrations(database).migrateIfNeeded();
    }
  }
}
