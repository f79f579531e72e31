package dev.unstale.spring;

import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** The database, Redis and relay that this JVM's applications share. */
final class Servers {
  static final RedisServer REDIS = RedisServer.start();
  static final TestDatabase OWNER = PostgresServer.shared().createDatabase();

  /** The applications' role, which has only what {@code grant_writer} gives it of the outbox. */
  static final TestDatabase WRITER = OWNER.createRole();

  static final RelayProcess RELAY = RelayProcess.start(OWNER.url(), REDIS.url()).awaitReady();

  private static final AtomicLong IDS = new AtomicLong();

  static {
    OWNER.execute("CREATE TABLE product (id bigint PRIMARY KEY, name text)");
    OWNER.execute("CREATE TABLE basket (shop bigint, number bigint, product_id bigint)");
    OWNER.execute(
        "CREATE TABLE basket_notes (basket_shop bigint, basket_number bigint, notes text)");
    OWNER.execute("GRANT ALL ON product, basket, basket_notes TO PUBLIC");
    OWNER.execute(
        "SELECT unstale.grant_writer(?::name)", WRITER.queryString("SELECT current_user"));
  }

  private Servers() {}

  /** A product named "old", which no other test uses. */
  static long newProduct() {
    long id = IDS.incrementAndGet();
    OWNER.execute("INSERT INTO product VALUES (?, 'old')", id);
    return id;
  }

  /** Renames a product as another service would, with no second eviction to hide a lost race. */
  static void renameElsewhere(long id, String name) {
    OWNER.execute(
        """
        WITH renamed AS (UPDATE product SET name = ? WHERE id = ? RETURNING id)
        INSERT INTO unstale.outbox (cache_key, again) SELECT 'product::' || id, false FROM renamed
        """,
        name,
        id);
  }

  static long outboxRows(long id) {
    return outboxRows("product::" + id);
  }

  static long outboxRows(String key) {
    return OWNER.queryLong("SELECT count(*) FROM unstale.outbox WHERE cache_key = ?", key);
  }

  /** Whether the transaction that last wrote the product also wrote an eviction of it. */
  static boolean wasEvictedByItsWriter(long id) {
    return OWNER.queryBoolean(
        """
        SELECT EXISTS (SELECT FROM unstale.outbox o, product p
          WHERE p.id = ? AND o.cache_key = 'product::' || p.id AND o.txid::text = p.xmin::text)
        """,
        id);
  }

  /** The value or lease in Redis, or null. */
  static String stored(String key) {
    return REDIS.client().get(key);
  }

  static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }
}
