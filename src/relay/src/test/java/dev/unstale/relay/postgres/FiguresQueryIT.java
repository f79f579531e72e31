package dev.unstale.relay.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.unstale.relay.config.DatabaseUrl;
import dev.unstale.relay.model.TargetFigures;
import dev.unstale.relay.model.TargetFigures.Count;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FiguresQueryIT {
  private static final String EVICT_MANY =
      "INSERT INTO unstale.outbox (cache_key) SELECT 'k' || n FROM generate_series(1, ?) n";
  private static final TestDatabase OWNER = PostgresServer.shared().createDatabase();
  private static Database relay;

  @BeforeAll
  static void migrate() {
    try (Database owner = new Database(DatabaseUrl.parse(OWNER.url()))) {
      new Migrations(owner).migrateIfNeeded();
    }
    TestDatabase role = OWNER.createRole();
    OWNER.execute("SELECT unstale.grant_relay(?::name)", role.user());
    OWNER.execute("ALTER TABLE unstale.outbox SET (autovacuum_enabled = off)");
    relay = new Database(DatabaseUrl.parse(role.url()));
  }

  @AfterAll
  static void close() {
    relay.close();
  }

  /** Leaves statistics which say that every table is empty. */
  @BeforeEach
  void empty() {
    OWNER.execute("TRUNCATE unstale.outbox, unstale.target CASCADE; ANALYZE unstale.outbox");
  }

  @Test
  void aTargetThatHasCaughtUpHasNoBacklogAndANewOneHasEverything() {
    OWNER.execute(EVICT_MANY, 3);
    savePosition("eu");

    assertThat(figures("eu").backlog()).isEqualTo(new Count(0, false));
    assertThat(figures("eu").lag()).isZero();
    assertThat(figures("eu").outboxBytes()).isPositive();
    assertThat(figures("new").backlog()).isEqualTo(new Count(3, false));
  }

  @Test
  void lagIsTheAgeOfTheOldestRowThatThisTargetWaitsFor() {
    savePosition("eu");
    OWNER.execute(
        """
        INSERT INTO unstale.outbox (cache_key, target, created_at) VALUES
          ('new', NULL, now()), ('old', 'eu', now() - interval '1h'), ('other', 'us', now() - interval '9h')
        """);

    assertThat(figures("eu").backlog().rows()).isEqualTo(2);
    assertThat(figures("eu").lag()).isBetween(Duration.ofMinutes(60), Duration.ofMinutes(70));
  }

  @Test
  void theRowsOfASlowTransactionCountFromItsCommit() throws SQLException {
    try (Connection before = OWNER.begin();
        Connection after = OWNER.begin()) {
      TestDatabase.execute(before, EVICT_MANY, 1);
      OWNER.execute(EVICT_MANY, 10);
      savePosition("eu");
      OWNER.execute(EVICT_MANY, 100);
      TestDatabase.execute(after, EVICT_MANY, 1000);
      OWNER.execute(EVICT_MANY, 200);
      assertThat(figures("eu").backlog().rows()).isEqualTo(300);

      before.commit();
      assertThat(figures("eu").backlog().rows()).isEqualTo(301);
      after.commit();
      assertThat(figures("eu").backlog().rows()).isEqualTo(1301);
    }
  }

  @Test
  void neitherAppliedRowsNorThoseOfAnOpenTransactionAreRead() throws SQLException {
    try (Connection forHours = OWNER.begin();
        Connection bulk = OWNER.begin()) {
      TestDatabase.execute(forHours, EVICT_MANY, 1);
      OWNER.execute(EVICT_MANY, 20_000);
      savePosition("eu");
      TestDatabase.execute(bulk, EVICT_MANY, 20_000);
      OWNER.execute(EVICT_MANY, 5);

      assertThat(figures("eu").backlog()).isEqualTo(new Count(5, false));
      assertThat(rowsRead("eu")).isBetween(5L, 100L);
    }
  }

  @Test
  void aLargeBacklogIsEstimated() {
    OWNER.execute(EVICT_MANY, 30_000);
    savePosition("eu");
    OWNER.execute(EVICT_MANY, 120_000);

    assertThat(figures("eu").backlog().estimated()).isTrue();
    assertThat(figures("eu").backlog().rows()).isCloseTo(120_000, withinPercentage(10));
  }

  @Test
  void jobsAndAlarmsBelongToTheirTarget() {
    savePosition("eu");
    savePosition("us");
    OWNER.execute(
        """
        INSERT INTO unstale.dead_letter (target, op, cache_key, error, attempts, failing_since, fingerprint)
        SELECT CASE WHEN n <= 7 THEN 'eu' ELSE 'us' END, 'evict', n, 'NOPERM', 1, now(), n::text::bytea
        FROM generate_series(1, 12007) n;
        INSERT INTO unstale.retry (target, op, cache_key, error, attempts, failing_since, fingerprint, due_at)
        SELECT target, op, cache_key, error, attempts, failing_since, fingerprint, now()
        FROM unstale.dead_letter WHERE cache_key::int > 4;
        UPDATE unstale.target SET alarm = 'History is gone' WHERE name = 'us'
        """);

    assertThat(figures("eu"))
        .extracting(TargetFigures::retries, TargetFigures::deadLetters, TargetFigures::alarmed)
        .containsExactly(new Count(3, false), new Count(7, false), false);
    assertThat(figures("us"))
        .extracting(TargetFigures::retries, TargetFigures::deadLetters, TargetFigures::alarmed)
        .containsExactly(new Count(12_000, true), new Count(12_000, true), true);
  }

  @Test
  void aBrokenTemplateIsCounted() {
    OWNER.execute("CREATE TABLE t (id int); SELECT unstale.track('t', 't:{id}')");
    assertThat(figures("eu").brokenTemplates()).isZero();

    OWNER.execute("ALTER TABLE t RENAME id TO code");
    assertThat(figures("eu").brokenTemplates()).isEqualTo(1);
  }

  private static TargetFigures figures(String target) {
    return new FiguresQuery(relay).read(target);
  }

  /** Counts the entries that the query takes from the outbox or its index, visible or not. */
  private static long rowsRead(String target) {
    String soFar =
        """
        SELECT pg_stat_get_xact_tuples_returned('unstale.outbox'::regclass)
          + pg_stat_get_xact_tuples_returned('unstale.outbox_pkey'::regclass)
        """;
    return relay.transaction(
        session -> {
          long before = session.query(soFar, row -> row.getLong(1)).get(0);
          new FiguresQuery(session).read(target);
          return session.query(soFar, row -> row.getLong(1)).get(0) - before;
        });
  }

  private static void savePosition(String target) {
    OWNER.execute(
        """
        INSERT INTO unstale.target (name, retention, key_prefix, applied, repeated)
        VALUES (?, '1h', '', pg_current_snapshot(), pg_current_snapshot())
        """,
        target);
  }
}
