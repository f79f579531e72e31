package dev.unstale.relay.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class BoundariesIT {
  @AutoClose final Stack stack = new Stack();

  @Test
  void aWriterCannotReachBeyondItsPrefixes() {
    stack.startRelay("--key-prefix", "shop/", "--allowed-prefixes", "product:,list:");
    Jedis redis = stack.redis();
    for (String key : List.of("shop/product:1", "shop/list:1", "shop/session:1", "product:1")) {
      redis.set(key, "x");
    }
    redis.set("unstale:tag:books", "token");
    stack.apply(
        """
        SELECT unstale.evict('product:1'), unstale.evict_prefix('list:'), unstale.evict_tag('books'),
          unstale.evict('session:1'), unstale.put('session:2', 'v', 1), unstale.evict_prefix('s')
        """);

    assertThat(redis.keys("[sp]*")).containsExactlyInAnyOrder("shop/session:1", "product:1");
    assertThat(redis.exists("unstale:tag:books")).isFalse();
    assertThat(stack.stream()).anyMatch(entry -> entry.keys().contains("shop/product:1"));
    assertThat(stack.database.queryStrings("SELECT cache_key FROM unstale.dead_letter"))
        .containsExactlyInAnyOrder("session:1", "session:2", "s");
  }

  @Test
  void manyRefusedKeysNeitherExhaustMemoryNorHoldUpAGoodOne() {
    Jedis redis = stack.redis();
    redis.aclSetUser("relay", "on", ">secret", "+@all", "~unstale:*", "~good:*");
    assertThat(RelayProcess.command("migrate", "--database-url", stack.database.url()).exitCode())
        .isZero();
    redis.mset("good:among", "x", "good:behind", "x", "good:after", "x");
    stack.sql(
        "INSERT INTO unstale.outbox (cache_key)"
            + " SELECT CASE i WHEN 9 THEN 'good:among' ELSE 'bad:' || i END"
            + " FROM generate_series(1, 200000) i");
    stack.sql("SELECT unstale.evict('good:behind')");
    stack.launch("redis://relay:secret@" + stack.server.address(), "--max-attempts", "1");
    Stack.until(() -> !redis.exists("good:among"));
    stack.sql("SELECT unstale.evict('good:after')");
    Stack.until(() -> redis.exists("good:behind", "good:after") == 0);

    assertThat(deadLetters()).as("the good keys went ahead of the refused").isLessThan(190_000);
    stack.awaitCaughtUp();
    assertThat(deadLetters()).isEqualTo(199_999);
    assertThat(stack.database.queryStrings("SELECT DISTINCT error FROM unstale.dead_letter"))
        .singleElement()
        .asString()
        .startsWith("NOPERM");
  }

  @Test
  void aRefusedKeyThatNoRowCouldNameMakesItsSweepADeadLetter() {
    Jedis redis = stack.redis();
    redis.aclSetUser("relay", "on", ">secret", "+@all", "~unstale:*", "~good:*");
    stack.launch("redis://relay:secret@" + stack.server.address()).awaitReady();
    redis.mset("binary:\0", "x", "long:" + "k".repeat(70_000), "x", "good:1", "x");

    stack.apply("SELECT unstale.evict_prefix(p) FROM unnest('{binary:,long:,good:}'::text[]) p");

    assertThat(redis.exists("good:1")).isFalse();
    assertThat(
            stack.database.queryStrings("SELECT op || ' ' || cache_key FROM unstale.dead_letter"))
        .containsExactlyInAnyOrder("evict_prefix binary:", "evict_prefix long:");
  }

  @Test
  void eachTargetGoesAtItsOwnPace() {
    try (RedisServer other = RedisServer.start()) {
      stack.startRelay("--retention", "1s", "--again-delay", "0s");
      stack.launch(other.url(), "--target", "eu", "--retention", "1s").awaitReady().terminate();
      other.client().set("key", "x");
      stack.apply("SELECT unstale.evict('key')");
      Stack.until(
          () ->
              stack.database.queryBoolean(
                  "SELECT max(taken_at) > (SELECT max(created_at) FROM unstale.outbox) + '3s'"
                      + " FROM unstale.milestone"));
      assertThat(stack.database.queryLong("SELECT count(*) FROM unstale.pending")).isOne();

      stack.launch(other.url(), "--target", "eu", "--retention", "1s", "--again-delay", "0s");
      Stack.until(() -> stack.database.queryLong("SELECT count(*) FROM unstale.outbox") == 0);
      assertThat(other.client().exists("key")).isFalse();
    }
  }

  @Test
  void anotherDatabasesRelayIsTurnedAway() {
    stack.startRelay();
    String elsewhere = PostgresServer.shared().createDatabase().url();
    try (RelayProcess intruder = RelayProcess.start(elsewhere, stack.server.url())) {
      assertThat(intruder.awaitExit()).isEqualTo(2);
      assertThat(intruder.log()).contains("Another database's relay", "--target");
    }
    assertThat(stack.database.queryLong("SELECT term FROM unstale.target")).isOne();
  }

  private long deadLetters() {
    return stack.database.queryLong("SELECT count(*) FROM unstale.dead_letter");
  }
}
