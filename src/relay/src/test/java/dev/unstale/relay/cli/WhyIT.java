package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.testkit.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class WhyIT {

  @AutoClose private final Operator operator = new Operator();
  private final TestDatabase database = operator.database;
  private final Jedis redis = operator.redis.client();

  @BeforeEach
  void addTarget() {
    operator.addTarget("default");
  }

  @Test
  void suggestsTheSpellingsOfSpringDjangoAndLaravel() {
    redis.mset("product::42", "v", ":1:product:42", "v", "product:420", "v", "order:42", "v");
    redis.select(1);
    redis.set("shop_cache_product:42", "v");

    assertThat(operator.says(0, "why", "product:42"))
        .contains(
            "hit nothing, but Redis has product::42",
            "set the relay's key-prefix to :1:",
            "key-prefix to shop_cache_ and end redis-url with /1")
        .doesNotContain("product:420", "order:42");
  }

  @Test
  void noticesRowsThatSpellTheKeyDifferently() {
    redis.set("product::42", "v");
    database.execute("SELECT unstale.evict('product:42')");

    assertThat(operator.says(0, "why", "product::42"))
        .contains("The outbox has rows for product:42");
  }

  @Test
  void listsTheRowsThatReachTheKeyButNoValue() {
    database.execute("SELECT unstale.put('user:1', 'secret', 7), unstale.evict('user:2')");
    database.execute(
        "UPDATE unstale.target SET applied = pg_current_snapshot(), key_prefix = 'app:'");
    database.execute(
        """
        INSERT INTO unstale.outbox (op, cache_key) VALUES ('evict_prefix', 'us'), ('evict_prefix', 'cart'),
          ('evict_template', 'user:{}'), ('evict_template', 'user:{}:profile')
        """);
    redis.psetex("app:user:1", 600_000, "secret");
    redis.set(RedisKeys.fence("app:user:1", false), "%019d%019d".formatted(7, 1));

    JsonObject outbox = operator.json("why", "user:1").getAsJsonObject("outbox");
    assertThat(Operator.column(outbox, "rows", "cache_key"))
        .containsExactly("user:{}", "us", "user:1");
    assertThat(Operator.column(outbox, "rows", "applied"))
        .containsExactly("false", "false", "true");
    assertThat(operator.says(0, "why", "user:1") + operator.json("why", "user:1"))
        .contains("app:user:1 holds a string of 6 B", "below version 7", "waits in the outbox")
        .doesNotContain("secret");
  }

  @Test
  void sweepThatIsDeadLetterHasNotBeenApplied() {
    redis.set("user:1", "v");
    database.execute("SELECT unstale.evict_prefix('us')");
    database.execute("UPDATE unstale.target SET applied = pg_current_snapshot()");
    operator.addDeadLetters("default", "(ARRAY['us', 'cart'])[i]", 2, "outside allowed-prefixes");
    database.execute("UPDATE unstale.dead_letter SET op = 'evict_prefix'");

    assertThat(operator.says(1, "why", "user:1"))
        .contains("dead retry 1")
        .doesNotContain("dead retry 2", "Every row");
  }

  @Test
  void alarmCastsDoubtOnEveryKey() {
    database.execute("UPDATE unstale.target SET alarm = 'history is gone'");

    assertThat(operator.says(1, "why", "k")).contains("history is gone");
  }

  @Test
  void takesAnyKeyOfAnyType() {
    redis.hset(Operator.HOSTILE, "field", "v");

    assertThat(operator.says(0, "why", Operator.HOSTILE))
        .contains("holds a hash", "Nothing has evicted it");
    assertThat(operator.says(0, "why", "*[?")).contains("is absent").doesNotContain("SIMILAR");
    assertThat(operator.says(0, "why", "k:".repeat(32_000))).hasSizeLessThan(1000);
  }

  @Test
  void reportsWhatOneServerKnowsWhileTheOtherIsDown() {
    database.execute("SELECT unstale.evict('k')");
    operator.redis.stop();

    assertThat(operator.says(1, "why", "k")).contains("pending", operator.redis.address());
  }
}
