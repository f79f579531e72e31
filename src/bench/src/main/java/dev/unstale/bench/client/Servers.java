package dev.unstale.bench.client;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** PostgreSQL, Redis and the relay between them. */
record Servers(
    PostgresServer postgres, TestDatabase database, RedisServer redis, RelayProcess relay)
    implements AutoCloseable {

  /** The relay runs on the JVM's defaults, as it would in production. */
  static Servers start() {
    PostgresServer postgres = PostgresServer.start();
    TestDatabase database = postgres.createDatabase();
    RedisServer redis = RedisServer.start();
    List<String> flags = List.of("--database-url=" + database.url(), "--redis-url=" + redis.url());
    return new Servers(
        postgres, database, redis, RelayProcess.start(List.of(), Map.of(), flags).awaitReady());
  }

  Instance open(Library library, int redisPort, String name, Function<Long, String> loader) {
    return library.open(new Instance.Setup(redisPort, name, true, loader, database));
  }

  @Override
  public void close() {
    relay.close();
    redis.close();
    postgres.close();
  }
}
