package dev.unstale.relay.daemon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.StreamEntry;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** What each kind of row does to Redis, with no second eviction to blur the result. */
class RowsIT {
  @AutoClose static final Stack STACK = new Stack();
  static RelayProcess relay;

  private final Jedis redis = STACK.redis();

  @BeforeAll
  static void startRelay() {
    relay = STACK.startRelay("--again-delay", "0s");
  }

  @Test
  void aCommittedEvictionDeletesAKeyOfAnyTypeAndLeavesNothing() {
    redis.set("any:string", "x");
    redis.hset("any:hash", "f", "x");
    redis.rpush("any:list", "x");
    STACK.apply("SELECT unstale.evict_all(ARRAY['any:string', 'any:hash', 'any:list'])");
    assertThat(redis.keys("*any:*")).isEmpty();
  }

  @Test
  void aRolledBackRowDoesNothing() throws SQLException {
    redis.set("kept", "x");
    try (Connection transaction = STACK.database.begin()) {
      TestDatabase.execute(transaction, "SELECT unstale.evict('kept')");
      STACK.awaitCaughtUp();
      transaction.rollback();
    }
    STACK.awaitCaughtUp();
    assertThat(redis.get("kept")).isEqualTo("x");
  }

  @Test
  void aKeyIsLiteralWhateverItHolds() {
    List<String> keys =
        List.of("two\nlines", "\"quoted\\\"", "żółw:😀", "\t\u0001", "a*", "k".repeat(65_536));
    redis.set("two", "x");
    redis.set("ab", "x");
    for (String key : keys) {
      redis.set(key, "x");
      STACK.sql("SELECT unstale.evict(?)", key);
    }
    STACK.awaitCaughtUp();
    assertThat(redis.exists(keys.toArray(String[]::new))).isZero();
    assertThat(redis.exists("two", "ab")).isEqualTo(2);
    assertThat(STACK.stream().stream().flatMap(entry -> entry.keys().stream())).containsAll(keys);
  }

  @Test
  void aPutStoresItsExactBytesWithAJitteredTtl() {
    redis.hset("put:text", "old", "type");
    STACK.apply(
        """
        SELECT unstale.put('put:text', 'zażółć', 1), unstale.put('put:empty', '', 1);
        INSERT INTO unstale.outbox (op, cache_key, bytes, version, ttl)
        SELECT 'put', 'put:' || i, '\\x00ff80', 1, '1000 seconds' FROM generate_series(1, 50) i
        """);
    assertThat(redis.mget("put:text", "put:empty")).containsExactly("zażółć", "");
    assertThat(redis.ttl("put:text")).isBetween(3200L, 3600L);
    assertThat(redis.get("put:1".getBytes(UTF_8))).containsExactly(0x00, 0xff, 0x80);
    List<Long> ttls = IntStream.rangeClosed(1, 50).mapToObj(i -> redis.ttl("put:" + i)).toList();
    assertThat(ttls).allMatch(ttl -> ttl > 840 && ttl <= 1000);
    assertThat(Set.copyOf(ttls)).hasSizeGreaterThan(10);
  }

  /** Each story is a key's rows, one window each, and what Redis then holds. */
  @Test
  void versionsDecideWhatAKeyHolds() {
    Map<String, String> stories = new LinkedHashMap<>();
    stories.put("put 1 a, put 2 b", "b");
    stories.put("put 2 b, put 1 a", "b");
    stories.put("put 9007199254740993 b, put 9007199254740992 a", "b");
    stories.put("put 1 a, put 1 a", "a");
    stories.put("put 1 a, put 1 b", null);
    stories.put("put 1 a, put 1 b, put 1 b", null);
    stories.put("put 1 a, put 1 b, put 2 c", "c");
    stories.put("evict 8, put 7 a", null);
    stories.put("evict 8, put 8 a", "a");
    stories.put("put 8 a, evict 7", "a");
    stories.put("put 8 a, evict 8", null);
    stories.put("put 8 a, evict NULL, put 7 b", null);
    stories.put("put 8 a, overwrite x, put 7 b", null);
    stories.put("put 8 a, overwrite x, evict 7", null);

    for (int step = 0; step < 3; step++) {
      for (String story : stories.keySet()) {
        String[] steps = story.split(", ", -1);
        if (step < steps.length) {
          play(story, steps[step].split(" ", -1));
        }
      }
      STACK.awaitCaughtUp();
    }
    stories.forEach((story, value) -> assertThat(redis.get(story)).as(story).isEqualTo(value));
  }

  @Test
  void withinAWindowEvictionsComeLastEvenAcrossPages() {
    STACK.apply(
        """
        INSERT INTO unstale.outbox (op, cache_key, value, version)
        SELECT 'evict', 'paged:1', NULL, NULL
        UNION ALL SELECT 'put', 'paged:' || i, 'v', 1 FROM generate_series(3000, 1, -1) i
        """);
    assertThat(redis.get("paged:1")).isNull();
    assertThat(redis.keys("paged:*")).hasSize(2999);
  }

  @Test
  void aValueOverTheLimitDeletesAndNeverReachesTheLog() {
    redis.set("big:over", "old");
    STACK.apply(
        "SELECT unstale.put('big:at', repeat('v', 8388608), 1),"
            + " unstale.put('big:over', repeat('v', 8388609), 1)");
    assertThat(redis.strlen("big:at")).isEqualTo(8_388_608);
    assertThat(redis.exists("big:over")).isFalse();
    assertThat(relay.log()).doesNotContain("vvvv");
  }

  @Test
  void aPutOlderThanTheRetentionDeletes() {
    redis.set("old:put", "x");
    STACK.apply(
        "INSERT INTO unstale.outbox (op, cache_key, value, version, created_at)"
            + " VALUES ('put', 'old:put', 'v', 1, now() - interval '1 hour')");
    assertThat(redis.exists("old:put")).isFalse();
  }

  @Test
  void theStreamIsUnbrokenBoundedAndBeats() {
    STACK.apply(
        "INSERT INTO unstale.outbox (cache_key)"
            + " SELECT repeat('s', 100) || i FROM generate_series(1, 150000) i");
    List<StreamEntry> entries = STACK.stream();
    for (int i = 1; i < entries.size(); i++) {
      assertThat(entries.get(i).follows(entries.get(i - 1))).isTrue();
      assertThat(entries.get(i).uptoMillis())
          .isGreaterThanOrEqualTo(entries.get(i - 1).uptoMillis());
    }
    assertThat(entries.get(entries.size() - 1).keys()).isEmpty();
    assertThat(entries.stream().mapToLong(entry -> entry.keys().size() * 108L).sum())
        .isBetween(3_000_000L, 10_000_000L);
  }

  @Test
  void aPrefixIsLiteralAndIsAnnouncedWhileItIsSwept() {
    String prefix = "p*?[a]\\:";
    redis.set(prefix + "1", "x");
    redis.set((prefix + "ÿ").getBytes(ISO_8859_1), new byte[1]);
    redis.set("pxya:1", "x");
    STACK.apply("SELECT unstale.evict_prefix(?)", prefix);
    assertThat(redis.keys("p[*x]*")).containsExactly("pxya:1");
    assertThat(STACK.stream()).anyMatch(entry -> entry.prefixes().contains(prefix));
  }

  @Test
  void aSweepSparesUnstalesOwnKeys() {
    redis.mset("unstale:tag:kept", "token", "unlucky", "x");
    STACK.apply("SELECT unstale.evict_prefix('un')");
    assertThat(redis.mget("unstale:tag:kept", "unlucky")).containsExactly("token", null);
    STACK.apply("SELECT unstale.evict_tag('kept')");
    assertThat(redis.exists("unstale:tag:kept")).isFalse();
  }

  @Test
  void thousandsOfPrefixesShareAPassAndOneAnnouncement() {
    redis.mset("many:7:a", "x", "many:2999:a", "x", "many:other", "x");
    STACK.apply(
        "INSERT INTO unstale.outbox (op, cache_key)"
            + " SELECT 'evict_prefix', 'many:' || i || ':' FROM generate_series(1, 3000) i");
    assertThat(redis.keys("many:*")).containsExactly("many:other");
    assertThat(STACK.stream()).anyMatch(entry -> entry.prefixes().equals(List.of("many:")));
  }

  @Test
  void aFlushedScriptIsLoadedAgainWithinTheTerm() {
    long term = STACK.database.queryLong("SELECT term FROM unstale.target");
    redis.scriptFlush();
    STACK.apply("SELECT unstale.put('after:flush', 'v', 1)");
    assertThat(redis.get("after:flush")).isEqualTo("v");
    assertThat(STACK.database.queryLong("SELECT term FROM unstale.target")).isEqualTo(term);
    assertThat(STACK.database.queryLong("SELECT count(*) FROM unstale.retry")).isZero();
  }

  @Test
  void inAFullRedisDeletesGoOnAndPutsDelete() {
    redis.mset("full:evicted", "x", "full:put", "x");
    redis.configSet("maxmemory", "1");
    try {
      STACK.apply("SELECT unstale.evict('full:evicted'), unstale.put('full:put', 'v', 5)");
      assertThat(redis.exists("full:evicted", "full:put")).isZero();
      assertThat(STACK.stream()).anyMatch(entry -> entry.keys().contains("full:put"));
    } finally {
      redis.configSet("maxmemory", "0");
    }
    STACK.apply("SELECT unstale.put('full:put', 'older', 4)");
    assertThat(redis.exists("full:put")).isFalse();
  }

  private void play(String key, String[] words) {
    switch (words[0]) {
      case "put" -> STACK.sql("SELECT unstale.put(?, ?, " + words[1] + ")", key, words[2]);
      case "evict" -> STACK.sql("SELECT unstale.evict(?, " + words[1] + ")", key);
      default -> redis.set(key, words[1]);
    }
  }
}
