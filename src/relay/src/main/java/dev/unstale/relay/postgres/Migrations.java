package dev.unstale.relay.postgres;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Installs the schema and checks its version. Flyway is loaded only if there is work for it. */
public final class Migrations {

  /** The oldest major version that has the snapshot functions of the outbox. */
  public static final int OLDEST_POSTGRES = 13;

  static final String INSTALLED_VERSION =
      "SELECT coalesce(max(version::int), 0) FROM unstale.flyway_schema_history WHERE success";

  /** While a migration waits for a lock, the application's statements queue behind it. */
  static final String LIMIT_LOCK_WAITS = "SET LOCAL lock_timeout = '1s'";

  private static final String AWAIT_OTHER_MIGRATORS =
      """
      SET LOCAL lock_timeout = '60s';
      SET LOCAL idle_in_transaction_session_timeout = '30s';
      SELECT pg_advisory_xact_lock(hashtext('unstale'), hashtext('migrate'))
      """;

  private static final String HISTORY = "flyway_schema_history";
  private static final String TABLES =
      "SELECT tablename FROM pg_tables WHERE schemaname = 'unstale'";

  /**
   * Flyway would try for ten seconds, and roll back our lock each time. IF NOT EXISTS would need a
   * right on the database, which the owner of a schema that a DBA made may lack.
   */
  private static final String CREATE_SCHEMA =
      "DO $$ BEGIN IF to_regnamespace('unstale') IS NULL THEN CREATE SCHEMA unstale; END IF; END $$";

  private static final Duration SOCKET_TIMEOUT = Duration.ofMinutes(2);

  private final Database database;

  public Migrations(Database database) {
    this.database = database;
  }

  /** Returns the version of the schema that this program works with. */
  public static int bundledVersion() {
    List<Migration> bundled = Migration.bundled();
    return bundled.get(bundled.size() - 1).version();
  }

  /** Returns the version of the database's schema, or 0 if it has none. */
  public int installedVersion() {
    try {
      return readVersion(database);
    } catch (DatabaseFailure e) {
      if (e.isMissingSchema()) {
        return 0;
      }
      throw e;
    }
  }

  /** Brings the schema up to date, in one transaction, and returns how many steps that took. */
  public int migrateIfNeeded() {
    return isCurrent(installedVersion()) ? 0 : database.transaction(this::migrate);
  }

  /** Throws {@link DatabaseFailure} unless the schema is the one that this program works with. */
  public void requireCurrent() {
    int installed = installedVersion();
    if (!isCurrent(installed)) {
      String found = installed == 0 ? "no Unstale schema" : "schema version " + installed;
      throw new DatabaseFailure(
          "PostgreSQL at %s has %s, and this program needs version %d. Run: unstale migrate"
              .formatted(database.url(), found, bundledVersion()));
    }
  }

  private int migrate(Session session) throws SQLException {
    int postgres = session.connection().getMetaData().getDatabaseMajorVersion();
    if (postgres < OLDEST_POSTGRES) {
      throw new DatabaseFailure(
          "PostgreSQL at %s is version %d, and Unstale needs %d or later"
              .formatted(database.url(), postgres, OLDEST_POSTGRES));
    }
    session.connection().setNetworkTimeout(Runnable::run, (int) SOCKET_TIMEOUT.toMillis());
    session.update(AWAIT_OTHER_MIGRATORS);
    List<String> tables = session.query(TABLES, row -> row.getString(1));
    if (tables.isEmpty()) {
      session.update(CREATE_SCHEMA);
    } else if (!tables.contains(HISTORY)) {
      throw new DatabaseFailure(
          "Schema unstale at %s has tables that unstale migrate did not make. Rename or drop it, and run this again"
              .formatted(database.url()));
    } else if (isCurrent(readVersion(session))) {
      return 0;
    }
    session.update(LIMIT_LOCK_WAITS);
    return FlywayRun.migrate(session);
  }

  private boolean isCurrent(int installed) {
    int bundled = bundledVersion();
    if (installed > bundled) {
      throw new DatabaseFailure(
          "PostgreSQL at %s has schema version %d, newer than this program's %d. Upgrade Unstale"
              .formatted(database.url(), installed, bundled));
    }
    return installed == bundled;
  }

  private static int readVersion(Sql sql) {
    return sql.query(INSTALLED_VERSION, row -> row.getInt(1)).get(0);
  }
}
