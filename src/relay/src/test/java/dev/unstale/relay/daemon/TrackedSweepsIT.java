package dev.unstale.relay.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.RelayProcess;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What is left in Redis after a tracked table's sweep. */
class TrackedSweepsIT {
  private static Stack stack;

  @BeforeAll
  static void startRelay() {
    stack = new Stack();
    stack.startRelay("--key-prefix=app:", "--again-delay=0");
  }

  @AfterAll
  static void stopRelay() {
    stack.close();
  }

  @Test
  void truncateSweepsWhatFitsTheWholeTemplateAndNothingElse() {
    stack.sql(
        """
        CREATE TABLE users (id int, seen timestamptz, url text);
        SELECT unstale.track('users', 'user:{id}'), unstale.track('users', 'u*[{{{id}}}]:card'),
          unstale.track('users', 'seen:{seen}'), unstale.track('users', 'feed:{id}:', kind => 'prefix'),
          unstale.track('users', 'user:{id}', kind => 'tag'), unstale.track('users', 'site:{url}:icon')""");

    assertSweeps(
        "TRUNCATE users",
        List.of(
            "app:user:42",
            "app:user:",
            "app:u*[{42}]:card",
            "app:seen:2025-01-02 03:04:05+00",
            "app:seen:infinity",
            "app:site:https://a.example:8443:icon",
            "app:feed:42:page:1",
            "unstale:tag:user:42"),
        List.of(
            "app:user:42:session",
            "app:users:42",
            "user:42",
            "app:ux[{42}]:card",
            "app:u*[{42}]:cards",
            "app:site:https://a.example:visits",
            "app:feed:42",
            "unstale:tag:user:42:x",
            "unstale:tag:other"));
  }

  @Test
  void aBrokenTemplateSweepsAndItsSweepsMerge() {
    stack.sql(
        """
        CREATE TABLE items (id int); SELECT unstale.track('items', 'item:{id}');
        ALTER TABLE items RENAME id TO number""");

    assertSweeps(
        "INSERT INTO items VALUES (1);".repeat(100),
        List.of("app:item:1", "app:item:2"),
        List.of("app:item:1:x"));

    assertThat(
            stack.database.queryLong(
                "SELECT count(*) FROM unstale.sweep WHERE cache_key = 'item:{}'"))
        .isOne();
    CommandResult status = RelayProcess.command("status", "--database-url=" + stack.database.url());
    assertThat(status.exitCode()).isOne();
    assertThat(status.stdout()).contains("item:{id}", "renamed or dropped");
  }

  @Test
  void theRelayNoticesADroppedPartition() {
    stack.sql(
        """
        CREATE TABLE events (id int) PARTITION BY RANGE (id);
        CREATE TABLE old_events PARTITION OF events DEFAULT;
        SELECT unstale.track('events', 'event:{id}')""");
    stack.redis().set("app:event:1", "v");

    stack.sql("DROP TABLE old_events");

    await().atMost(Duration.ofSeconds(60)).until(() -> !stack.redis().exists("app:event:1"));
  }

  @Test
  void aKeyOverTheLimitIsSweptAlone() {
    stack.sql("CREATE TABLE pages (url text); SELECT unstale.track('pages', 'page:{url}')");
    String url = "https://" + "{a}".repeat(30_000);

    assertSweeps(
        "INSERT INTO pages VALUES ('" + url + "')",
        List.of("app:page:" + url),
        List.of("app:page:1"));
  }

  private static void assertSweeps(String sql, List<String> swept, List<String> spared) {
    swept.forEach(key -> stack.redis().set(key, "v"));
    spared.forEach(key -> stack.redis().set(key, "v"));

    stack.apply(sql);

    assertThat(stack.redis().keys("*")).containsAll(spared).doesNotContainAnyElementsOf(swept);
  }
}
