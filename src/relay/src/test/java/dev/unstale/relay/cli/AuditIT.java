package dev.unstale.relay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.StoredEntry;
import dev.unstale.testkit.JavaProcess;
import dev.unstale.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class AuditIT {

  private static final String PRICES = "SELECT 'p:' || id, price FROM products; -- prices";

  @AutoClose private final Operator operator = new Operator();
  private final TestDatabase database = operator.database;
  private final Jedis redis = operator.redis.client();

  @BeforeEach
  void addProducts() {
    database.execute(
        "CREATE TABLE products AS SELECT i AS id, 'price-' || i AS price FROM generate_series(1, 5000) i");
  }

  @Test
  void findsAndEvictsStaleKeysWithoutPrintingValues() {
    assertThat(operator.says(0, "audit", "--query", PRICES))
        .contains("Redis has none of these keys");
    database.execute("UPDATE products SET price = NULL WHERE id = 3");
    redis.mset("p:1", "price-1", "p:2", "price-old", "p:3", "price-3", "p:4999", "");
    redis.hset("p:4", "field", "v");

    assertThat(operator.says(1, "audit", "--query", PRICES))
        .contains("3 stale keys among 4 cached, of 5,000 rows", "Skipped 1 key")
        .doesNotContain("price-");
    assertThat(database.queryLong("SELECT count(*) FROM unstale.outbox")).isZero();
    operator.says(1, "audit", "--query", PRICES, "--evict");
    assertThat(database.queryStrings("SELECT cache_key FROM unstale.outbox"))
        .containsOnly("p:2", "p:3", "p:4999");
  }

  @Test
  void keyOfAnyTypeIsStaleIfItMustNotBeCached() {
    redis.hset("deleted", "field", "v");

    assertThat(operator.says(1, "audit", "--query", "SELECT 'deleted', NULL"))
        .contains("1 stale key");
  }

  @Test
  void comparesJsonByMeaningAndBytesAsTheyAre() {
    redis.mset("same", "{\"b\":1.0,\"a\":[null]}", "big", "9007199254740993", "text", "a");
    redis.set("bytes".getBytes(UTF_8), new byte[] {0, -1});
    String json =
        """
        VALUES ('same', '{"a": [null], "b": 1}'::jsonb), ('big', '9007199254740992'), ('text', '"a"'),
          (NULL, to_jsonb('{}'::jsonb ? 'a'))
        """;

    assertThat(operator.json("audit", "--query", json).get("stale_keys"))
        .hasToString("[\"big\",\"text\"]");
    assertThat(operator.says(0, "audit", "--query", "SELECT 'bytes', '\\x00ff'::bytea"))
        .contains("among 1 cached");
  }

  @Test
  void readsTheJavaClientsEntriesAsTheClientWould() {
    String token = "0123456789abcdef";
    redis.set(RedisKeys.tag("live"), "1111");
    Map.of(
            "p:1", StoredEntry.loaded(token, 1, 0, "1111", "price-1".getBytes(UTF_8)),
            "p:2", StoredEntry.loaded(token, 1, 0, "1111", "old".getBytes(UTF_8)),
            "p:3", StoredEntry.loaded(token, 1, 0, "1111,evicted", "old".getBytes(UTF_8)),
            "p:4", StoredEntry.loaded(token, 1, 0, "1111", null),
            "p:5", StoredEntry.lease(token))
        .forEach((key, entry) -> redis.set(key.getBytes(UTF_8), entry.toBytes()));

    assertThat(operator.json("audit", "--query", PRICES).get("stale_keys"))
        .hasToString("[\"p:2\",\"p:4\"]");
  }

  /** The test plays the relay, so as to act at the moment when the audit waits for it. */
  @Test
  void doesNotReportChangesInFlight() {
    operator.addTarget("default");
    redis.mset("p:1", "being evicted", "p:2", "being replaced", "p:3", "stale");
    CompletableFuture<JsonObject> audit =
        CompletableFuture.supplyAsync(() -> operator.json("audit", "--query", PRICES));
    Operator.until(() -> redis.info("commandstats").contains("cmdstat_get:calls=5000,"));

    redis.del("p:1");
    redis.set("p:2", "newer than the audit's snapshot");
    database.execute("UPDATE unstale.target SET repeated = '999999999:999999999:'");

    assertThat(audit.join().get("stale_keys")).hasToString("[\"p:3\"]");
  }

  @Test
  void refusesQueriesThatWriteOrDoNotFit() {
    assertThat(operator.says(2, "audit", "--query", "SELECT 1"))
        .contains("must return (key, value)");
    assertThat(operator.says(2, "audit", "--query", "SELECT a, b FROM nowhere"))
        .contains("nowhere");
    operator.says(2, "audit", "--query", "DELETE FROM products RETURNING id, price");
    assertThat(operator.says(2, "audit", "--query", "SELECT 'k', unstale.evict('k')"))
        .contains("read-only");
    assertThat(operator.says(1, "audit", "--query", "SELECT id, price::int FROM products"))
        .doesNotContain("price-");

    assertThat(database.queryLong("SELECT count(*) FROM products")).isEqualTo(5000);
  }

  @Test
  void failsIfTheQueryDoesHalfway() {
    assertThat(operator.says(1, "audit", "--query", "SELECT id, 1 / (4000 - id) FROM products"))
        .contains("22012");
  }

  @Test
  void failsRatherThanAuditOnlyTheRowsThatPolicyShows() {
    database.execute("ALTER TABLE products ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");

    assertThat(operator.says(1, "audit", "--query", PRICES)).contains("row-level security");
  }

  @Test
  void endingTheCommandEndsItsQuery() {
    String running =
        "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    try (JavaProcess audit =
        JavaProcess.start(
            List.of("-XX:TieredStopAtLevel=1"),
            Main.class,
            "audit",
            "--query",
            "SELECT 'k', pg_sleep(600)",
            "--database-url",
            database.url(),
            "--redis-url",
            operator.redis.url())) {
      Operator.until(() -> database.queryBoolean(running));
      ProcessHandle.of(audit.pid()).orElseThrow().destroy();
      Operator.until(() -> !database.queryBoolean(running));
      assertThat(audit.log()).doesNotContain("\tat ");
    }
  }
}
