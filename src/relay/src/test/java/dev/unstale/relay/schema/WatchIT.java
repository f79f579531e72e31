package dev.unstale.relay.schema;

import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import org.assertj.core.api.ListAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Changes that fire no trigger, as a relay with no rights on the table sees them. */
class WatchIT extends SchemaFixture {
  private static final String TRACK = "SELECT unstale.track('orders', 'o:{id}', bloom => 'ids');";
  private static final String ATTACH =
      "ALTER TABLE orders ATTACH PARTITION loose FOR VALUES IN (3);";
  private static final String SWEEP = "evict_template o:{}";
  private static final String VOID = "bloom_void ids";

  private final TestDatabase relay = db.createRole();

  @BeforeEach
  void trackTable() {
    db.execute(
        """
        CREATE TABLE orders (id int, part int) PARTITION BY LIST (part);
        CREATE TABLE first PARTITION OF orders FOR VALUES IN (1);
        CREATE TABLE loose (LIKE orders);
        INSERT INTO orders VALUES (1, 1);
        INSERT INTO loose VALUES (3, 3);"""
            + TRACK);
    db.execute("SELECT unstale.grant_relay(?::name)", relay.user());
  }

  @Test
  void routineWorkSweepsNothing() {
    after("CREATE TABLE second PARTITION OF orders DEFAULT; INSERT INTO second VALUES (2, 2)")
        .isEmpty();
    after(
            "CREATE TABLE blank (LIKE orders); ALTER TABLE orders ATTACH PARTITION blank FOR VALUES IN (4)")
        .isEmpty();
    after("CREATE INDEX ON orders (id)").isEmpty();
    after("VACUUM (FULL, ANALYZE) first").isEmpty();
    after("ALTER TABLE orders ADD note text; ALTER TABLE orders RENAME TO sales").isEmpty();
    after("TRUNCATE first").as("its own trigger has swept").isEmpty();
  }

  @Test
  void rowsThatLeaveAreSweptOnceAndTheFilterStays() {
    after("CREATE TABLE second PARTITION OF orders FOR VALUES IN (2)").isEmpty();
    after("TRUNCATE second").containsExactly(SWEEP);
    after("ALTER TABLE orders DETACH PARTITION first").containsExactly(SWEEP);
    after("DROP TABLE second").containsExactly(SWEEP);
    after("DROP TABLE orders").containsExactly(SWEEP);
    after("SELECT").isEmpty();
  }

  @Test
  void rowsThatArriveAlsoVoidTheFilter() {
    after(ATTACH).containsExactly(SWEEP, VOID);
    after(
            """
            CREATE TABLE branch (LIKE orders) PARTITION BY HASH (part);
            CREATE TABLE leaf PARTITION OF branch FOR VALUES WITH (MODULUS 1, REMAINDER 0);
            INSERT INTO branch VALUES (4, 4);
            ALTER TABLE orders ATTACH PARTITION branch FOR VALUES IN (4)""")
        .containsExactly(SWEEP, VOID);
    after("ALTER TABLE orders ALTER id TYPE int USING id + 1").containsExactly(SWEEP, VOID);
    after("ALTER TABLE first DISABLE TRIGGER USER; ALTER TABLE first ENABLE TRIGGER USER")
        .containsExactly(SWEEP, VOID);
  }

  @Test
  void aFilterThatIsRebuiltWhileWritesAreMissedIsVoidedAgain() {
    after("ALTER TABLE orders RENAME TO sales; CREATE TABLE orders (LIKE sales)")
        .containsExactly(SWEEP, VOID);
    after("INSERT INTO unstale.bloom_filter VALUES ('default', 'ids')").contains(VOID);
  }

  @Test
  void onlyAnUnloggedTableIsSweptAfterACrash() {
    String crash = "DELETE FROM unstale.live_log; SELECT unstale.open_log()";
    after(crash).isEmpty();
    after("ALTER TABLE first SET UNLOGGED").isEmpty();
    after(crash).containsExactly(SWEEP);
  }

  @Test
  void trackingAgainHidesNothingFromTheRelay() {
    appendedBy(ATTACH + TRACK).containsExactly(SWEEP, VOID);
    after("SELECT").isEmpty();
  }

  @Test
  void aLockedPartitionIsLeftForTheNextLook() throws SQLException {
    db.execute(ATTACH);
    try (Connection migration = db.begin()) {
      TestDatabase.execute(migration, "LOCK loose");
      after("SELECT").isEmpty();
    }
    after("SELECT").containsExactly(SWEEP, VOID);
  }

  /** What the relay's next look appends. */
  private ListAssert<String> after(String change) {
    db.execute(change);
    return appendedBy(relay, "SELECT unstale.watch()");
  }
}
