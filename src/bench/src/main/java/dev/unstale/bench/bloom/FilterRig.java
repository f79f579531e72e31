package dev.unstale.bench.bloom;

import dev.unstale.client.BloomFilter;
import dev.unstale.client.Unstale;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;

/** Fresh servers, a relay, a client, and a table of items numbered from 1. */
final class FilterRig implements AutoCloseable {
  private static final String ADD =
      """
      WITH added AS (
        INSERT INTO unstale.outbox (op, cache_key, value, again)
        SELECT 'bloom_add', 'items', gen_random_uuid(), false FROM generate_series(1, ?)
      )
      SELECT pg_current_xact_id()
      """;

  private static final String IS_APPLIED =
      "SELECT pg_visible_in_snapshot(?::xid8, applied) FROM unstale.target";

  private final PostgresServer postgres = PostgresServer.start("max_wal_size=8GB");
  private final TestDatabase database = postgres.createDatabase();
  private final RedisServer redis = RedisServer.start();
  private final List<String> urls =
      List.of("--database-url=" + database.url(), "--redis-url=" + redis.url());
  private final RelayProcess relay = RelayProcess.start(List.of(), Map.of(), urls).awaitReady();
  private final Unstale client = Unstale.connect(redis.url());

  FilterRig(int items) {
    database.execute("CREATE TABLE items AS SELECT generate_series(1::bigint, " + items + ") id");
    database.execute("VACUUM ANALYZE items");
  }

  RedisServer redis() {
    return redis;
  }

  BloomFilter filter() {
    return client.bloom("items");
  }

  void rebuild(List<String> options) {
    List<String> arguments =
        new ArrayList<>(List.of("bloom", "rebuild", "items", "--query=SELECT id FROM items"));
    arguments.addAll(urls);
    arguments.addAll(options);
    RelayProcess.command(List.of("-Xmx64m"), arguments).orThrow();
  }

  /** Returns the transaction's id. */
  String commitAdds(int items) {
    return database.queryString(ADD, items);
  }

  void awaitApplied(String txid) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(50))
        .until(() -> database.queryBoolean(IS_APPLIED, txid));
  }

  @Override
  public void close() {
    client.close();
    relay.close();
    redis.close();
    postgres.close();
  }
}
