package dev.unstale.demo;

import static dev.unstale.demo.Story.heading;
import static dev.unstale.demo.Story.say;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.util.List;

/** Starts the servers and tells the story. The argument {@code terminal} lets it ask questions. */
public final class Demo {
  private Demo() {}

  public static void main(String[] args) throws Exception {
    heading("A small shop: products in PostgreSQL, their prices cached in Redis for an hour");
    try (var postgres = PostgresServer.start();
        var redis = RedisServer.start("notify-keyspace-events Eg")) {
      TestDatabase database = postgres.createDatabase();
      var shop = Shop.open(database, redis);
      say(
          "PostgreSQL %s is on port %d.",
          database.queryString("SHOW server_version"), postgres.port());
      say("Redis is on port %d. Both are private, and gone when the demo ends.", redis.port());
      try (var relay = RelayProcess.start(database.url(), redis.url()).awaitReady()) {
        say("The Unstale relay has created its schema and is running beside them.");
        tell(shop, relay);
        if (List.of(args).contains("terminal")) {
          Playground.offer(shop, relay);
        }
      }
    }
  }

  private static void tell(Shop shop, RelayProcess relay) throws Exception {
    try {
      Crash.withPlainCacheAside(shop);
      Crash.withUnstale(shop);
      FillRace.withPlainCacheAside(shop);
      FillRace.withTheClient(shop);
      new Burst(shop).run();
    } catch (Exception e) {
      System.err.println("\nThe demo failed. The relay's log, then the cause:\n" + relay.log());
      throw e;
    }
    heading("Every step was checked. To use it on your own tables, read docs/adoption.md");
  }
}
