package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Migrations under a tracker: none fails, none makes a write fail, and a harmful one shows. */
class TrackSchemaChangesIT extends SchemaFixture {
  private static final String TRACK = "SELECT unstale.track('users', 'user:{id}');";
  private static final String SWEEP = "evict_template user:{}";
  private static final String WRITE_THREE_WAYS =
      "INSERT INTO users VALUES ('2'); UPDATE users SET name = 'n'; DELETE FROM users;";

  @BeforeEach
  void trackTable() {
    db.execute("CREATE TABLE users (id int, name text);" + TRACK);
  }

  @Test
  void aRenamedColumnSweepsUntilItIsBack() {
    appendedBy(WRITE_THREE_WAYS + "ALTER TABLE users RENAME id TO user_id;" + WRITE_THREE_WAYS)
        .containsExactly("user:2", "user:2", "user:2", SWEEP, SWEEP, SWEEP);
    assertThat(tracked("problem")).contains("column id was renamed or dropped");

    appendedBy(WRITE_THREE_WAYS + "ALTER TABLE users RENAME user_id TO id;" + WRITE_THREE_WAYS)
        .containsExactly(SWEEP, SWEEP, SWEEP, "user:2", "user:2", "user:2");
    assertHealthy();
  }

  @Test
  void aColumnDroppedAfterTheWritersSnapshotSweeps() throws SQLException {
    try (Connection writer = db.begin()) {
      TestDatabase.execute(writer, WRITE_THREE_WAYS + "ROLLBACK");
      TestDatabase.execute(writer, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      db.execute("ALTER TABLE users DROP id");

      TestDatabase.execute(writer, WRITE_THREE_WAYS);
      writer.commit();
    }

    assertThat(db.queryStrings("SELECT cache_key FROM unstale.outbox")).containsOnly("user:{}");
  }

  @Test
  void aDroppedColumnThatIsNamedLikeAFunctionSweeps() {
    db.execute(
        """
        ALTER TABLE users ADD count int;
        SELECT unstale.track('users', 'user:{id}', when_changed => '{count}');
        ALTER TABLE users DROP count""");

    appendedBy(WRITE_THREE_WAYS).containsExactly(SWEEP, SWEEP, SWEEP);
  }

  @Test
  void aNewTypeKeepsWorking() {
    appendedBy(WRITE_THREE_WAYS + "ALTER TABLE users ALTER id TYPE bigint;" + WRITE_THREE_WAYS)
        .hasSize(6)
        .containsOnly("user:2");
    assertThat(tracked("problem")).isEqualTo("null");

    db.execute("ALTER TABLE users ALTER id TYPE text");
    assertThat(tracked("problem")).as("its sweep must now span colons").contains("new type");
    db.execute(TRACK + "ALTER TABLE users ALTER id TYPE char(5)");
    assertThat(tracked("problem")).contains("column id has a new type");
    appendedBy(TRACK + "INSERT INTO users VALUES ('2')")
        .containsOnly("evict_template user:{*}", "user:2");
  }

  @Test
  void aDisabledOrDroppedTriggerIsAProblemThatTrackMendsWithASweep() {
    for (String damage :
        new String[] {
          "ALTER TABLE users DISABLE TRIGGER USER",
          "ALTER TABLE users DISABLE TRIGGER unstale_%s_update",
          "DROP TRIGGER unstale_%s_delete ON users",
          "DROP TRIGGER unstale_%s_truncate ON users"
        }) {
      db.execute(damage.formatted(tracked("tracker")));
      assertThat(tracked("problem")).as(damage).contains("trigger", "call unstale.track again");

      appendedBy(TRACK).containsOnly(SWEEP);
      assertHealthy();
    }
  }

  @Test
  void enablingAllTriggersLosesNothing() {
    db.execute("ALTER TABLE users DISABLE TRIGGER USER; ALTER TABLE users ENABLE TRIGGER USER");

    appendedBy("INSERT INTO users VALUES (1)").containsOnly("user:1");
    assertThat(tracked("problem")).isEqualTo("null");
    assertThat(tracked("advice")).contains("were reset");
  }

  @Test
  void trackingFollowsARenamedTableAndNoticesItsReplacement() {
    appendedBy("ALTER TABLE users RENAME TO people; INSERT INTO people VALUES (1)")
        .containsExactly("user:1");
    assertThat(tracked("table_name")).isEqualTo("people");
    assertHealthy();

    db.execute("CREATE TABLE users (LIKE people)");
    assertThat(tracked("problem")).contains("the new users is not tracked");

    appendedBy(TRACK).containsExactly(SWEEP);
    assertHealthy();
    appendedBy("SELECT unstale.untrack('people'); DELETE FROM people; INSERT INTO users VALUES (2)")
        .containsExactly("user:2");
  }

  @Test
  void aDroppedTableLeavesTheListAndARecreatedOneIsAProblem() {
    db.execute("DROP TABLE users");
    assertThat(db.queryRows("TABLE unstale.tracked")).isEmpty();

    db.execute("CREATE TABLE users (id int)");
    assertThat(tracked("problem")).contains("was replaced");

    db.execute("DROP TABLE users; CREATE TABLE t (id int); SELECT unstale.track('t', 't:{id}')");
    assertThat(db.queryLong("SELECT count(*) FROM unstale.tracker")).isOne();
  }

  @Test
  void droppingTheSchemaLeavesTheTableWritable() {
    db.execute("DROP SCHEMA unstale CASCADE; INSERT INTO users VALUES (1)");

    assertThat(db.queryLong("SELECT count(*) FROM pg_trigger WHERE NOT tgisinternal")).isZero();
  }
}
