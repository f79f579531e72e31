package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.StreamEntry;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** {@code evict} and {@code replay} where no relay runs. */
class EvictIT {

  private static final String ROWS =
      "SELECT concat_ws(' ', op, cache_key, version, value, target) FROM unstale.outbox";

  @AutoClose
  private final Operator operator = new Operator("user narrow on >pw ~a* ~unstale:* +@all");

  private final TestDatabase database = operator.database;
  private final Jedis redis = operator.redis.client();

  @Test
  void needsOnlyTheRightsOfWriter() {
    TestDatabase writer = database.createRole();
    database.execute("SELECT unstale.grant_writer(?)", writer.user());
    operator.environment.put("UNSTALE_DATABASE_URL", writer.url());

    operator.says(0, "evict", "--", "-dash", "@file", Operator.HOSTILE);
    assertThat(operator.says(0, "evict", "--prefix", "a*", "b")).contains("2 prefixes");
    operator.says(0, "evict", "--tag", "books");

    assertThat(database.queryStrings(ROWS))
        .containsExactly(
            "evict -dash",
            "evict @file",
            "evict " + Operator.HOSTILE,
            "evict_prefix a*",
            "evict_prefix b",
            "evict unstale:tag:books");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--direct", "--wait"})
  void refusesWhatTheRelayWouldNotDo(String mode) {
    operator.says(2, "evict", mode, "--prefix", "");
    operator.says(2, "evict", mode, "k".repeat(65_537));
    operator.says(2, "evict", mode, "--prefix", "--tag", "k");
    operator.says(2, "evict", mode, "unstale:default:marker");
    operator.says(2, "evict", mode, "--prefix", "unstale:tag:");
    assertThat(operator.says(2, "evict", mode, "cart:1", "--allowed-prefixes", "product:"))
        .contains("outside allowed-prefixes");
  }

  @Test
  void waitFailsIfNoRelayDoesIt() {
    assertThat(operator.says(1, "evict", "k", "--wait", "--timeout", "50ms"))
        .contains("not evicted yet");
  }

  @Test
  void waitDoesNotTrustPositionThatWasRestoredFromAnotherServer() {
    operator.addTarget("default");
    database.execute("UPDATE unstale.target SET applied = '999999999:999999999:'");
    operator.says(0, "evict", "k", "--wait");

    database.execute("UPDATE unstale.log SET written_by = '999999990'");
    operator.says(1, "evict", "k", "--wait", "--timeout", "50ms");
  }

  @Test
  void waitNamesOnlyTheKeysBelowItsPrefixThatFailedMeanwhile() {
    operator.addTarget("default");
    database.execute("UPDATE unstale.target SET applied = '999999999:999999999:'");
    operator.addDeadLetters("default", "(ARRAY['a:old', 'a:new', 'b:new'])[i]", 3, "NOPERM");
    database.execute("UPDATE unstale.dead_letter SET last_failed_at = '2999-01-01' WHERE id > 1");

    assertThat(operator.says(1, "evict", "--prefix", "a:", "--wait"))
        .contains("a:new")
        .doesNotContain("a:old", "b:new");
    operator.says(1, "evict", "b:new", "--wait");
    operator.says(0, "evict", "a:old", "b:", "--wait");
  }

  @Test
  void directSaysWhenItMayHaveBeenAimedWrongly() {
    redis.mset("app:k", "v", "unstale:eu:upto", "5 []");

    assertThat(operator.says(0, "evict", "--direct", "k"))
        .contains("did not hold k", "No relay has served target default");
    assertThat(operator.says(0, "evict", "--direct", "k", "--key-prefix=app:", "--target=eu"))
        .doesNotContain("advice");
  }

  @Test
  void directIsLiteralAndBreaksTheStreamEvenInFullRedis() {
    operator.environment.remove("UNSTALE_DATABASE_URL");
    operator.environment.put("UNSTALE_KEY_PREFIX", "app:");
    redis.mset("app:a*[1", "v", "app:ab", "v", "a*2", "v", "app:k", "v", "unstale:tag:t", "v");
    redis.set("unstale:default:upto", "5 [\"app:swept\"]");
    redis.configSet("maxmemory", "1");

    operator.says(0, "evict", "--direct", "--prefix", "a*");
    operator.says(0, "evict", "--direct", "k");
    operator.says(0, "evict", "--direct", "--tag", "t");

    assertThat(redis.keys("*"))
        .containsOnly("app:ab", "a*2", "unstale:default:upto", "unstale:default:evictions");
    List<StreamEntry> entries =
        redis.xrange("unstale:default:evictions", "-", "+").stream()
            .map(entry -> StreamEntry.of(entry.getFields()))
            .toList();
    assertThat(entries).hasSize(3).extracting(StreamEntry::epoch).doesNotHaveDuplicates();
    assertThat(entries)
        .allMatch(
            entry -> entry.uptoMillis() == 0 && entry.prefixes().equals(List.of("app:swept")));
  }

  @Test
  void directReportsRefusedKeysAndStillBreaksTheStream() {
    redis.mset("a1", "v", "b1", "v");
    String url = "redis://narrow:pw@" + operator.redis.address();

    assertThat(operator.says(1, "evict", "--direct", "a1", "b1", "--redis-url", url))
        .contains("b1", "NOPERM");
    assertThat(redis.keys("*")).containsOnly("b1", "unstale:default:evictions");
  }

  @Test
  void replayAppendsEachLaterChangeOnceAndNeverWrites() throws SQLException {
    List.of("default", "eu").forEach(operator::addTarget);
    database.execute("SELECT unstale.evict('before')");
    try (Connection slow = database.begin()) {
      TestDatabase.execute(slow, "SELECT unstale.evict('slow-commit')");
      database.execute(
          "INSERT INTO unstale.milestone (taken_at) VALUES (now() - interval '11 minutes')");
      slow.commit();
    }
    database.execute(
        """
        SELECT unstale.evict_all('{twice,twice}'), unstale.put('put', 'secret', 7),
          unstale.evict_prefix('p:'), unstale.bloom_add('filter', 'item');
        INSERT INTO unstale.outbox (cache_key, target) VALUES ('theirs', 'eu')
        """);

    assertThat(operator.says(0, "replay", "--since", "10m", "--dry-run")).contains("Would queue 5");
    operator.says(0, "replay", "--since", "10m");

    assertThat(database.queryStrings(ROWS + " WHERE target = 'default'"))
        .containsExactlyInAnyOrder(
            "evict slow-commit default",
            "evict twice default",
            "evict put 7 default",
            "evict_prefix p: default",
            "bloom_add filter item default");
  }

  @Test
  void replayDoesWhatItCanAndFailsIfHistoryIsGone() {
    operator.addTarget("default");
    database.execute(
        "SELECT unstale.evict('kept'); UPDATE unstale.pruned SET until = now() - interval '20 minutes'");

    assertThat(operator.says(1, "replay", "--since", "1h")).contains("Queued 1 change", "is gone");
    operator.says(0, "replay", "--since", "19m");
  }
}
