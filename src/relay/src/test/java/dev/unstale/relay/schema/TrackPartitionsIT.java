package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Partitions and inheritance, where a statement may be aimed at any table of the family. */
class TrackPartitionsIT extends SchemaFixture {
  private static final String TRACK = "SELECT unstale.track('orders', 'o:{id}');";
  private static final String ADD_LATE =
      "CREATE TABLE late PARTITION OF orders FOR VALUES IN ('late');";

  @BeforeEach
  void createTables() {
    db.execute(
        """
        CREATE TABLE orders (id int, region text) PARTITION BY LIST (region);
        CREATE TABLE east (region text, id int);
        ALTER TABLE orders ATTACH PARTITION east FOR VALUES IN ('east');
        CREATE TABLE west PARTITION OF orders FOR VALUES IN ('west') PARTITION BY RANGE (id);
        CREATE TABLE west_rest PARTITION OF west DEFAULT""");
  }

  @Test
  void aStatementAimedAtAnyLevelEvictsEachKeyOnce() {
    db.execute(TRACK);

    appendedBy("INSERT INTO orders VALUES (1, 'east'), (1, 'west')").containsExactly("o:1");
    appendedBy("INSERT INTO east VALUES ('east', 2), ('east', 2)").containsExactly("o:2");
    appendedBy("UPDATE west SET id = 3").containsExactly("o:1", "o:3");
    appendedBy("UPDATE orders SET region = 'east', id = 4 WHERE id = 3")
        .containsExactly("o:3", "o:4");
    appendedBy("TRUNCATE west_rest").containsExactly("evict_template o:{}");
    assertHealthy();
  }

  @Test
  void whenChangedSeesRowsThatMove() {
    db.execute(
        """
        INSERT INTO orders VALUES (1, 'east'), (2, 'east'), (3, 'west');
        SELECT unstale.track('orders', 'o:{id}', when_changed => '{region}')""");

    appendedBy("UPDATE orders SET region = 'west' WHERE id > 1").containsExactly("o:2");
  }

  @Test
  void aLaterPartitionIsTrackedAtOnceAndFullyAfterAnotherCall() {
    db.execute(TRACK + ADD_LATE + "SELECT unstale.watch()");

    appendedBy("INSERT INTO late VALUES (1, 'late')").containsExactly("o:1");
    appendedBy("UPDATE orders SET region = 'east', id = 2").containsOnly("o:1", "o:2");
    assertThat(tracked("problem")).isEqualTo("null");
    assertThat(tracked("advice")).contains("late", "row by row");

    appendedBy(TRACK).isEmpty();
    appendedBy("TRUNCATE late").containsExactly("evict_template o:{}");
    assertHealthy();
  }

  @Test
  void takingInALaterPartitionKeepsTheBloomFilterAndUntrackingVoidsIt() {
    String track = "SELECT unstale.track('orders', 'o:{id}', bloom => 'ids');";

    appendedBy(track + ADD_LATE + track).isEmpty();
    appendedBy("SELECT unstale.untrack('orders')").containsExactly("bloom_void ids");
  }

  @Test
  void aLaterPartitionSurvivesChangesToItsColumns() {
    db.execute(
        "ALTER TABLE orders ADD code int; SELECT unstale.track('orders', 'o:{code}');" + ADD_LATE);

    appendedBy(
            """
            INSERT INTO late VALUES (1, 'late', 1);
            ALTER TABLE orders ALTER code TYPE bigint;
            INSERT INTO late VALUES (2, 'late', 2)""")
        .hasSize(2)
        .isSubsetOf("o:1", "o:2", "evict_template o:{}");
    appendedBy("ALTER TABLE orders DROP code; INSERT INTO late VALUES (3, 'late')")
        .containsExactly("evict_template o:{}");
  }

  @Test
  void anOwnerWithNoRightsOnTheSchemaCanAddPartitions() {
    TestDatabase owner = db.createRole();
    db.execute(TRACK);
    db.asSuperuser().execute("GRANT CREATE ON SCHEMA public TO " + owner.user());
    db.asSuperuser().execute("ALTER TABLE orders OWNER TO " + owner.user());
    assertThat(tracked("advice")).contains("new owner");

    db.asSuperuser().execute(TRACK);

    appendedBy(owner, ADD_LATE + "INSERT INTO late VALUES (1, 'late')").containsExactly("o:1");
  }

  @Test
  void onePartitionCanBeTrackedAlone() {
    db.execute("SELECT unstale.track('west', 'w:{id}')");

    appendedBy("INSERT INTO orders VALUES (1, 'east'), (2, 'west')").containsExactly("w:2");
    appendedBy("UPDATE orders SET region = 'east'").containsExactly("w:2");
    assertHealthy();
  }

  @Test
  void aTrackedTableThatBecomesAPartitionIsAProblem() {
    String track = "SELECT unstale.track('north', 'n:{id}');";
    db.execute(
        "CREATE TABLE north (LIKE orders);"
            + track
            + "ALTER TABLE orders ATTACH PARTITION north FOR VALUES IN ('north')");
    assertThat(tracked("problem")).contains("writes to north are missed");

    appendedBy(track).containsExactly("evict_template n:{}");
    appendedBy("INSERT INTO orders VALUES (1, 'north')").containsExactly("n:1");
    assertHealthy();
  }

  @Test
  void aDetachedPartitionIsReleasedByUntrack() {
    db.execute(TRACK + "ALTER TABLE orders DETACH PARTITION east");
    assertHealthy();

    db.execute("SELECT unstale.untrack('orders')");
    appendedBy("INSERT INTO east VALUES ('east', 1)").isEmpty();
  }

  @Test
  void childrenByInheritanceAreTrackedAndALaterOneIsAProblem() {
    db.execute(
        """
        CREATE TABLE parent (id int); CREATE TABLE child (extra int) INHERITS (parent);
        SELECT unstale.track('parent', 'p:{id}')""");

    appendedBy("INSERT INTO child VALUES (1)").containsExactly("p:1");
    appendedBy("UPDATE parent SET id = 2").containsExactly("p:1", "p:2");

    db.execute("CREATE TABLE other (x int); CREATE TABLE both_ () INHERITS (parent, other)");
    assertThat(tracked("problem")).contains("writes to both_ are missed");
    db.execute("SELECT unstale.track('parent', 'p:{id}'); INSERT INTO both_ VALUES (3)");
    appendedBy("DELETE FROM other").containsExactly("p:3");
    assertHealthy();
  }

  @Test
  void trackingSurvivesDumpAndRestore() {
    db.execute(TRACK + ADD_LATE + "INSERT INTO orders VALUES (1, 'east')");
    String before = tracked("tracked::text");
    TestDatabase restored = PostgresServer.shared().createDatabase();

    restored.restore(db.dump());
    db = restored;

    assertThat(tracked("tracked::text")).isEqualTo(before);
    appendedBy("INSERT INTO east VALUES ('east', 2); INSERT INTO late VALUES (3, 'late')")
        .containsExactly("o:2", "o:3");
  }
}
