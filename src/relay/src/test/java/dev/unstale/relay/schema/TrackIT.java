package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which rows each kind of statement on a tracked table appends. */
class TrackIT extends SchemaFixture {
  @BeforeEach
  void createTable() {
    db.execute(
        """
        CREATE TABLE products (id int PRIMARY KEY, category text, price int, specs json);
        INSERT INTO products VALUES (1, 'books', 10), (2, 'books', 20), (3, NULL, 30)""");
  }

  @Test
  void everyKindOfWriteEvictsOldAndNewKeysOnce() {
    db.execute("SELECT unstale.track('products', 'p:{id}')");

    appendedBy("INSERT INTO products VALUES (4), (5)").containsExactly("p:4", "p:5");
    appendedBy("UPDATE products SET price = 0 WHERE id < 3").containsExactly("p:1", "p:2");
    appendedBy("UPDATE products SET id = 6 WHERE id = 5").containsExactly("p:5", "p:6");
    appendedBy("INSERT INTO products VALUES (6), (7) ON CONFLICT (id) DO UPDATE SET price = 1")
        .containsExactlyInAnyOrder("p:6", "p:7");
    appendedBy("INSERT INTO products VALUES (6) ON CONFLICT DO NOTHING").isEmpty();
    appendedBy("DELETE FROM products WHERE id > 5").containsExactly("p:6", "p:7");
    appendedBy("DELETE FROM products WHERE false").isEmpty();
    appendedBy("BEGIN; DELETE FROM products; ROLLBACK").isEmpty();
    appendedBy(db.asSuperuser(), "COPY products (id) FROM PROGRAM 'echo 8'").containsExactly("p:8");
    if (serverIsAtLeast(15)) {
      appendedBy(
              """
              MERGE INTO products p USING (VALUES (1), (2), (9)) s (id) ON p.id = s.id
              WHEN MATCHED AND p.id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET price = 5
              WHEN NOT MATCHED THEN INSERT VALUES (s.id)""")
          .containsExactlyInAnyOrder("p:1", "p:2", "p:9");
    }
    appendedBy("TRUNCATE products").containsExactly("evict_template p:{}");
    assertHealthy();
  }

  @Test
  void cascadesAreSeen() {
    db.execute(
        """
        CREATE TABLE reviews (product int REFERENCES products ON UPDATE CASCADE ON DELETE CASCADE);
        INSERT INTO reviews VALUES (1), (1), (2);
        SELECT unstale.track('reviews', 'r:{product}')""");

    appendedBy("UPDATE products SET id = 7 WHERE id = 2").containsExactly("r:2", "r:7");
    appendedBy("DELETE FROM products").containsExactly("r:1", "r:7");
    appendedBy("TRUNCATE products CASCADE").containsExactly("evict_template r:{}");
  }

  @Test
  void templatesEvictKeysPrefixesAndTagsAndSkipNulls() {
    db.execute(
        """
        SELECT unstale.track('products', 'c:{{{category}}}'),
          unstale.track('products', 'list:{category}:', kind => 'prefix'),
          unstale.track('products', 'category:{category}', kind => 'tag'),
          unstale.track('products', 'all{{}}')""");

    appendedBy("UPDATE products SET price = 0")
        .containsExactlyInAnyOrder(
            "c:{books}", "evict_prefix list:books:", "unstale:tag:category:books", "all{}");
    appendedBy("TRUNCATE products")
        .containsExactlyInAnyOrder(
            "evict_template c:{{{*}}}",
            "evict_template list:{*}:{*}",
            "evict_template unstale:tag:category:{*}",
            "all{}");
  }

  @Test
  void whenChangedComparesEachRowWithItself() {
    db.execute("SELECT unstale.track('products', 'c:{category}', when_changed => '{price,specs}')");

    appendedBy("UPDATE products SET id = id + 10, price = price").isEmpty();
    appendedBy("UPDATE products SET price = 30 - price").containsExactly("c:books");
    appendedBy("UPDATE products SET specs = '{}' WHERE id = 11").containsExactly("c:books");
    appendedBy("UPDATE products SET category = 'toys' WHERE id = 11")
        .containsExactly("c:books", "c:toys");
    appendedBy("DELETE FROM products WHERE id = 11").containsExactly("c:toys");
  }

  @Test
  void aBloomFilterIsFedWithNewItemsOnly() {
    db.execute("SELECT unstale.track('products', 'p:{id}', bloom => 'ids')");

    appendedBy("INSERT INTO products VALUES (4)").containsExactly("p:4", "bloom_add ids 4");
    appendedBy("UPDATE products SET id = 5 WHERE id = 4")
        .containsExactly("p:4", "p:5", "bloom_add ids 5");
    appendedBy("UPDATE products SET price = 1 WHERE id = 5").containsExactly("p:5");
    appendedBy("DELETE FROM products WHERE id = 5").containsExactly("p:5");

    db.execute(
        "SELECT unstale.track('products', 'p:{id}', bloom => 'ids', bloom_item => '{category}/{id}')");
    appendedBy("INSERT INTO products VALUES (6, 'a'), (7, NULL), (8, repeat('a', 70000))")
        .containsExactly("p:6", "p:7", "p:8", "bloom_add ids a/6");
    appendedBy("ALTER TABLE products DROP category; INSERT INTO products VALUES (9)")
        .containsExactly("evict_template p:{}", "bloom_void ids");
  }

  @Test
  void aFilterThatWasBuiltBeforeItWasFedIsVoided() {
    db.execute("INSERT INTO unstale.bloom_filter VALUES ('default', 'ids')");

    appendedBy("SELECT unstale.track('products', 'p:{id}', bloom => 'ids')")
        .containsExactly("bloom_void ids");
  }

  @Test
  void aRepeatedCallChangesNothingAndTakesNoLock() throws SQLException {
    String triggers = "SELECT oid FROM pg_trigger WHERE NOT tgisinternal ORDER BY oid";
    db.execute("SELECT unstale.track('products', 'p:{id}')");
    var before = db.queryStrings(triggers);

    try (Connection writer = db.begin()) {
      TestDatabase.execute(writer, "DELETE FROM products");
      appendedBy("SELECT unstale.track('products', 'p:{id}')").isEmpty();
    }

    assertThat(db.queryStrings(triggers)).isNotEmpty().isEqualTo(before);
  }

  @Test
  void untrackRemovesOneTemplateOrAll() {
    db.execute(
        """
        SELECT unstale.track('products', 'a:{id}'), unstale.track('products', 'b:{id}'),
          unstale.track('products', 'c:{id}')""");

    assertThat(db.queryLong("SELECT unstale.untrack('products', 'a:{id}')")).isOne();
    appendedBy("DELETE FROM products WHERE id = 1").containsExactlyInAnyOrder("b:1", "c:1");
    assertThat(db.queryLong("SELECT unstale.untrack('products')")).isEqualTo(2);
    assertThat(db.queryLong("SELECT unstale.untrack('products')")).isZero();
    appendedBy("DELETE FROM products; TRUNCATE products").isEmpty();
    assertThat(db.queryLong("SELECT count(*) FROM unstale.tracker")).isZero();
  }

  @Test
  void ofTwoCallsAtOnceOnlyTheFirstInstalls() throws SQLException {
    String track = "SELECT unstale.track('products', 'p:{id}')";
    try (Connection first = db.begin()) {
      TestDatabase.execute(first, track);
      CompletableFuture<Void> second = CompletableFuture.runAsync(() -> db.execute(track));
      String waiting =
          "SELECT count(*) FROM pg_locks WHERE relation = 'products'::regclass AND NOT granted";
      await()
          .pollInterval(Duration.ofMillis(5))
          .until(() -> second.isDone() || db.queryLong(waiting) > 0);
      first.commit();
      second.join();
    }

    appendedBy("DELETE FROM products WHERE id = 1").containsExactly("p:1");
  }

  @Test
  void aBusyTableIsNotQueuedBehind() throws SQLException {
    try (Connection writer = db.begin()) {
      TestDatabase.execute(writer, "DELETE FROM products");

      refusalOf(db, "SELECT unstale.track('products', 'p:{id}')")
          .hasMessageContainingAll("lock timeout", "Try again");
    }
  }

  @Test
  void mistakesAreRefusedWithTheirCause() {
    db.execute("CREATE VIEW v AS TABLE products");
    Map.ofEntries(
            Map.entry("'products', '{id}'", "literal prefix"),
            Map.entry("'products', ''", "literal prefix"),
            Map.entry("'products', '{category}', kind => 'tag'", "literal prefix"),
            Map.entry("'products', NULL", "a template"),
            Map.entry("'products', 'p:{ID}'", "Its columns are: category, id, price, specs"),
            Map.entry("'products', 'p:{ctid}'", "no stored column"),
            Map.entry("'products', 'p:{id'", "stray {"),
            Map.entry("'products', 'p:{}'", "stray {"),
            Map.entry("'products', 'p:{id}}'", "stray }"),
            Map.entry("'products', 'unstale:{id}'", "belong to Unstale"),
            Map.entry("'products', repeat('p', 1001)", "1000 bytes"),
            Map.entry("'products', repeat('p{id}', 11)", "10 placeholders"),
            Map.entry("'products', 'p:{id}', kind => 'keys'", "kind must be"),
            Map.entry("'products', 'p:{id}', when_changed => '{cost}'", "no stored column"),
            Map.entry("'products', 'p:{id}', when_changed => '{NULL}'", "no stored column"),
            Map.entry("'products', 'p:{id}', when_changed => '{}'", "must name a column"),
            Map.entry("'products', 'p:{id}:{price}', bloom => 'f'", "bloom_item"),
            Map.entry("'products', 'p:{id}', bloom_item => '{id}'", "name the filter"),
            Map.entry("'products', 'p:{id}', bloom => ''", "must not be null or empty"),
            Map.entry("'v', 'p:{id}'", "cannot be tracked"),
            Map.entry("'unstale.outbox', 'p:{id}'", "cannot be tracked"))
        .forEach(
            (arguments, cause) ->
                refusalOf(db, "SELECT unstale.track(" + arguments + ")")
                    .hasMessageContaining(cause));
  }

  @Test
  void writesInReplicaModeAreSeenRowByRow() {
    db.execute(
        "SELECT unstale.track('products', 'p:{id}', when_changed => '{price}', bloom => 'ids')");
    TestDatabase applier = db.asSuperuser();
    String replica = "SET session_replication_role = replica;";

    appendedBy(applier, replica + "UPDATE products SET category = 'x'").isEmpty();
    appendedBy(applier, replica + "UPDATE products SET price = 1 WHERE id = 1")
        .containsExactly("p:1");
    appendedBy(applier, replica + "UPDATE products SET id = 4 WHERE id = 1")
        .containsExactly("p:1", "p:4", "bloom_add ids 4");
    appendedBy(applier, replica + "INSERT INTO products VALUES (5)")
        .containsExactly("p:5", "bloom_add ids 5");
    appendedBy(applier, replica + "DELETE FROM products WHERE id = 5").containsExactly("p:5");
    appendedBy(applier, replica + "TRUNCATE products").containsExactly("evict_template p:{}");
  }

  @Test
  void aTrackerUsesNoSubtransactionIds() {
    db.execute("SELECT unstale.track('products', 'p:{id}')");

    appendedBy("BEGIN; DELETE FROM products WHERE id = 1; DELETE FROM products; COMMIT").hasSize(3);

    assertThat(db.queryBoolean("SELECT bool_and(xmin = xid(txid)) FROM unstale.outbox")).isTrue();
  }
}
