package dev.unstale.relay.postgres;

import java.util.Locale;

/** The migrations as one script for a DBA, which leaves the history that Flyway would have left. */
public final class MigrationScript {
  private static final String BEGIN =
      """
      -- Unstale's schema. Apply it with: psql -v ON_ERROR_STOP=1 -f FILE
      BEGIN;
      SET LOCAL client_encoding = 'UTF8';
      %s;
      """;

  private static final String CREATE_HISTORY =
      """

      CREATE SCHEMA IF NOT EXISTS unstale;
      CREATE TABLE unstale.flyway_schema_history (
        installed_rank integer       NOT NULL CONSTRAINT flyway_schema_history_pk PRIMARY KEY,
        version        varchar(50),
        description    varchar(200)  NOT NULL,
        type           varchar(20)   NOT NULL,
        script         varchar(1000) NOT NULL,
        checksum       integer,
        installed_by   varchar(100)  NOT NULL,
        installed_on   timestamp     NOT NULL DEFAULT now(),
        execution_time integer       NOT NULL,
        success        boolean       NOT NULL
      );
      CREATE INDEX flyway_schema_history_s_idx ON unstale.flyway_schema_history (success);
      """;

  private static final String REQUIRE_VERSION =
      """

      DO $$ BEGIN
        IF (%s) <> %2$d THEN
          RAISE 'This script is for a schema at version %2$d';
        END IF;
      END $$;
      """;

  private static final String APPLY =
      """

      -- %1$s
      %2$s
      INSERT INTO unstale.flyway_schema_history
        (installed_rank, version, description, type, script, checksum, installed_by, execution_time, success)
      VALUES (%3$d, '%3$d', '%4$s', 'SQL', '%1$s', %5$d, current_user, 0, true);
      """;

  private MigrationScript() {}

  /** Returns the script for a schema at the given version, which is 0 if there is none. */
  public static String after(int version) {
    StringBuilder script = new StringBuilder(BEGIN.formatted(Migrations.LIMIT_LOCK_WAITS));
    script.append(
        version == 0
            ? CREATE_HISTORY
            : String.format(Locale.ROOT, REQUIRE_VERSION, Migrations.INSTALLED_VERSION, version));
    for (Migration each : Migration.bundled()) {
      if (each.version() > version) {
        script.append(
            String.format(
                Locale.ROOT,
                APPLY,
                each.fileName(),
                each.sql(),
                each.version(),
                each.description(),
                each.checksum()));
      }
    }
    return script.append("\nCOMMIT;\n").toString();
  }
}
