package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.unstale.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DeadLettersIT {

  @AutoClose private final Operator operator = new Operator();
  private final TestDatabase database = operator.database;

  @BeforeEach
  void addTargets() {
    List.of("default", "eu").forEach(operator::addTarget);
    operator.environment.remove("UNSTALE_REDIS_URL");
  }

  @Test
  void groupsByCauseAndPagesThroughEveryRowOnce() {
    assertThat(operator.says(0, "dead", "list")).startsWith("No dead letters");
    operator.addDeadLetters("default", "'cart:' || i", 2, "outside allowed-prefixes");
    operator.addDeadLetters("default", "'user:' || i", 5, "NOPERM no access");
    operator.addDeadLetters("eu", "'eu:' || i", 3, "NOPERM no access");

    JsonObject page = operator.json("dead", "list", "--limit", "3");
    assertThat(Operator.column(page, "causes", "count")).containsExactly("5", "2");
    List<String> ids = new ArrayList<>(Operator.column(page, "dead_letters", "id"));
    while (!page.get("next_before").isJsonNull()) {
      page =
          operator.json(
              "dead", "list", "--limit", "3", "--before", page.get("next_before").getAsString());
      ids.addAll(Operator.column(page, "dead_letters", "id"));
    }
    assertThat(ids).containsExactly("7", "6", "5", "4", "3", "2", "1");
    assertThat(operator.says(0, "dead", "list", "--error", "noperm", "--limit", "2"))
        .contains("5 dead letters", "unstale dead list --error noperm --before 6");
  }

  @Test
  void filtersAreLiteralAndAllMustMatch() {
    operator.addDeadLetters("default", "repeat('k', 200) || i", 3, "NOPERM");
    operator.addDeadLetters("default", "'%_'", 1, "100% wrong");
    database.execute(
        "UPDATE unstale.dead_letter SET last_failed_at = now() - interval '2h' WHERE id = 1");

    assertThat(ids("--key", "k".repeat(200) + 2)).containsExactly("2");
    assertThat(ids("--key", "%")).isEmpty();
    assertThat(ids("--error", "%")).containsExactly("4");
    assertThat(ids("--error", "NOPERM", "--since", "1h")).containsExactly("3", "2");
    assertThat(ids("--since", "2001-01-01T00:00:00+02:00")).hasSize(4);
    assertThat(operator.says(2, "dead", "list", "--since", "2999-01-01T00:00:00Z"))
        .contains("future");
    assertThat(operator.says(2, "dead", "list", "--since", "yesterday")).contains("such as 10m");
  }

  @Test
  void keyThatFailsAgainComesFirstWhateverItsId() {
    operator.addDeadLetters("default", "'k' || i", 11_000, "NOPERM");
    database.execute(
        "UPDATE unstale.dead_letter SET last_failed_at = now() - interval '2h' WHERE id > 1");

    assertThat(ids("--limit", "2")).containsExactly("1", "11000");
    assertThat(ids("--limit", "1", "--before", "1")).containsExactly("11000");
    assertThat(ids("--since", "1h")).containsExactly("1");
    assertThat(operator.says(0, "dead", "list")).doesNotContain("2h ago  NOPERM");
  }

  @Test
  void actsOnNothingUnlessToldExactlyWhat() {
    operator.addDeadLetters("default", "'k' || i", 3, "NOPERM");

    assertThat(operator.says(2, "dead", "discard")).contains("--all");
    operator.says(2, "dead", "discard", "1", "--all");
    operator.says(2, "dead", "discard", "--error", "");
    assertThat(operator.says(1, "dead", "discard", "1", "99")).contains("no dead letter 99");
    assertThat(operator.says(0, "dead", "discard", "--all", "--dry-run"))
        .contains("Would discard 3");
    assertThat(operator.says(0, "dead", "retry", "--all", "--dry-run")).contains("Would retry 3");

    assertThat(ids()).hasSize(3);
    assertThat(database.queryLong("SELECT count(*) FROM unstale.outbox")).isZero();
  }

  @Test
  void retryRequeuesForItsOwnTargetAndDiscardDoesNot() {
    operator.addDeadLetters("default", "'k' || i", 3, "NOPERM");
    operator.addDeadLetters("eu", "'k1'", 1, "NOPERM");
    database.execute(
        """
        UPDATE unstale.dead_letter SET version = 7 WHERE id = 1;
        UPDATE unstale.dead_letter SET op = 'evict_prefix' WHERE id = 2
        """);
    assertThat(operator.says(0, "dead", "show", "1", "2")).contains("evict at version 7");

    operator.says(0, "dead", "discard", "--key", "k3");
    operator.says(0, "dead", "retry", "--all");

    assertThat(
            database.queryStrings(
                "SELECT concat_ws(' ', op, cache_key, version, value, target, attempts) FROM unstale.outbox"))
        .containsExactlyInAnyOrder("evict k1 7 default", "evict_prefix k2 default");
    assertThat(database.queryStrings("SELECT target FROM unstale.dead_letter"))
        .containsExactly("eu");
  }

  @Test
  void manyAreEstimatedButRetriedExactly() {
    operator.addDeadLetters("default", "'old:' || i", 15_000, "an older cause");
    operator.addDeadLetters("default", "'new:' || i", 25_000, "NOPERM");

    assertThat(operator.says(0, "dead", "list")).contains("About", "~ is an estimate");
    assertThat(Operator.column(operator.json("dead", "list"), "causes", "count"))
        .map(Integer::valueOf)
        .satisfiesExactly(
            newer -> assertThat(newer).isBetween(24_500, 25_500),
            older -> assertThat(older).isBetween(14_500, 15_500));
    assertThat(operator.json("dead", "retry", "--error", "older").get("count").getAsLong())
        .isEqualTo(15_000);
    assertThat(database.queryLong("SELECT count(DISTINCT cache_key) FROM unstale.outbox"))
        .isEqualTo(15_000);
  }

  @Test
  void hostileTextStaysText() {
    String huge = "x".repeat(65_000) + Operator.HOSTILE;
    operator.addDeadLetters("default", "'k' || i", 2, Operator.HOSTILE);
    database.execute(
        "UPDATE unstale.dead_letter SET cache_key = CASE id WHEN 1 THEN ? ELSE ? END",
        Operator.HOSTILE,
        huge);
    database.execute(
        "UPDATE unstale.dead_letter SET fingerprint = unstale.fingerprint(op, cache_key)");

    assertThat(operator.says(0, "dead", "list").lines()).allMatch(line -> line.length() < 160);
    assertThat(operator.says(0, "dead", "show", "--key", Operator.HOSTILE))
        .contains("\\u001b[2J\\n");
    assertThat(Operator.column(operator.json("dead", "list"), "dead_letters", "cache_key"))
        .containsExactly(huge, Operator.HOSTILE);
  }

  private List<String> ids(String... filter) {
    String[] command =
        Stream.concat(Stream.of("dead", "list"), Stream.of(filter)).toArray(String[]::new);
    return Operator.column(operator.json(command), "dead_letters", "id");
  }
}
