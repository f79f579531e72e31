package dev.unstale.relay.daemon;

import static dev.unstale.relay.daemon.Stack.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Reading the outbox beside slow, idle and huge transactions, in any encoding and time zone. */
class OutboxReadingIT {
  private static final String TERM = "SELECT term FROM unstale.target";

  @Test
  void aSlowCommitIsNeitherSkippedNorWaitedFor() throws SQLException {
    try (Stack stack = new Stack()) {
      stack.startRelay("--retention=1s", "--again-delay=0");
      stack.redis().mset("slow", "v", "savepoint", "v", "undone", "v");
      try (Connection slow = stack.database.begin()) {
        TestDatabase.execute(
            slow,
            """
            SELECT unstale.evict('slow');
            SAVEPOINT a; SELECT unstale.evict('savepoint');
            SAVEPOINT b; SELECT unstale.evict('undone'); ROLLBACK TO b""");

        stack.cacheAndEvict(stack.database, "quick");
        stack.awaitGone("quick");
        String due = stack.database.queryString("SELECT now() + interval '2 s'");
        until(() -> stack.database.queryBoolean("SELECT now() > ?::timestamptz", due));
        assertThat(stack.redis().exists("slow", "savepoint")).isEqualTo(2);

        slow.commit();
      }

      stack.awaitGone("slow", "savepoint");
      assertThat(stack.redis().exists("undone")).isTrue();
      until(() -> stack.outboxRows() == 0);
    }
  }

  @Test
  void aPrefixEvictionFollowsThePutsThatCommittedBeforeItOnAnyPage() throws SQLException {
    try (Stack stack = new Stack()) {
      stack.startRelay().terminate();
      try (Connection last = stack.database.begin()) {
        TestDatabase.execute(last, "SELECT unstale.evict_prefix('p:')");
        stack.sql("SELECT unstale.put('p:' || n, 'old', 1) FROM generate_series(1, 3500) n");
        last.commit();
      }

      stack.startRelay("--again-delay=0");
      stack.awaitCaughtUp();

      assertThat(stack.redis().keys("p:*").size()).isZero();
    }
  }

  @Test
  void aFewOtherRowsAmongPlainEvictionsAreAllApplied() {
    try (Stack stack = new Stack()) {
      stack.startRelay("--again-delay=0");
      String longKey = "k".repeat(600);
      stack.redis().mset("k1", "v", "k9000", "v", longKey, "v", "fenced", "v");
      stack.apply(
          """
          SELECT CASE
            WHEN n % 100 = 10 THEN unstale.put('put' || n, 'v' || n, 1)
            WHEN n = 4000 THEN unstale.evict(?)
            WHEN n = 4001 THEN unstale.evict('fenced', 7)
            WHEN n = 4002 THEN unstale.put('k4003', 'evicted in the same batch', 1)
            WHEN n = 4004 THEN unstale.put('k2', 'evicted in an earlier batch', 1)
            WHEN n IN (8500, 8600) THEN unstale.put('large' || n, repeat('v', 2000000), 1)
            ELSE unstale.evict('k' || n) END
          FROM generate_series(1, 9000) n""",
          longKey);
      assertThat(stack.redis().keys("k*")).isEmpty();
      assertThat(stack.redis().exists("fenced")).isFalse();
      assertThat(stack.redis().keys("put*")).hasSize(90);
      assertThat(stack.redis().exists("large8500", "large8600")).isEqualTo(2);
    }
  }

  @Test
  void hugeTransactionsArePagedInBoundedMemoryWithinOneTerm() {
    try (Stack stack = new Stack()) {
      List<String> flags =
          List.of("--database-url=" + stack.database.url(), "--redis-url=" + stack.server.url());
      stack.adopt(RelayProcess.start(List.of("-Xmx48m"), Map.of(), flags)).awaitReady();
      stack.awaitCaughtUp();
      long term = stack.database.queryLong(TERM);
      String padding = "k".repeat(200);
      stack.redis().mset(padding + 1, "v", padding + 4001, "v", padding + 300_000, "v");

      stack.apply(
          "SELECT unstale.evict_all(array_agg(? || n)) FROM generate_series(1, 300000) n", padding);
      stack.apply(
          "SELECT unstale.put('big:' || n, repeat('v', 1000000), 1) FROM generate_series(1, 100) n");
      stack.awaitRepeated();

      assertThat(stack.redis().keys(padding + "*")).isEmpty();
      assertThat(stack.redis().keys("big:*")).hasSize(100);
      assertThat(stack.database.queryLong(TERM)).isEqualTo(term);
    }
  }

  @Test
  void noRowThatTheOutboxAcceptsHoldsUpAnother() {
    for (String encoding : List.of("LATIN1", "SQL_ASCII")) {
      try (Stack stack = new Stack(PostgresServer.shared().createDatabase(encoding))) {
        RelayProcess relay = stack.startRelay();
        stack.redis().mset("café", "v", "é:1", "v", "last", "v");

        stack.apply(
            """
            INSERT INTO unstale.outbox (op, cache_key, value, bytes, version, ttl) VALUES
              ('put', 'for ever', 'é', NULL, 9223372036854775807, '178000000 years'),
              ('put', 'mixed', '', NULL, 0, '5000000 years -1799999999 days'),
              ('put', 'brief', NULL, '\\x00ff', 1, '1 ms'),
              ('evict', 'café', repeat('v', 9000000), '\\x00', NULL, '1 s'),
              ('evict', repeat('k', 65536), NULL, NULL, 1, NULL),
              ('evict_prefix', repeat('*[\\', 21845), 'v', NULL, 1, NULL),
              ('evict_prefix', 'unstale', NULL, NULL, NULL, NULL),
              ('evict_template', 'é:{}', NULL, NULL, NULL, NULL),
              ('evict_template', 'a' || repeat('{}a', 31) || '{*}', NULL, NULL, NULL, NULL),
              ('bloom_add', 'missing', repeat('i', 65536), NULL, 1, NULL),
              ('bloom_add', 'missing', '', NULL, NULL, NULL),
              ('bloom_void', 'missing', NULL, NULL, NULL, NULL),
              ('evict', 'last', NULL, NULL, NULL, NULL)""");

        assertThat(stack.redis().exists("café", "é:1", "last")).as(encoding).isZero();
        assertThat(stack.redis().mget("for ever", "mixed")).containsExactly("é", "");
        assertThat(relay.log()).doesNotContain("WARN", "ERROR");
      }
    }
  }

  @Test
  void timeZonesAndStylesChangeNothing() {
    try (Stack stack = new Stack()) {
      stack.sql(
          """
          ALTER DATABASE %1$s SET TimeZone = 'Pacific/Kiritimati';
          ALTER DATABASE %1$s SET DateStyle = 'ISO, DMY';
          ALTER DATABASE %1$s SET IntervalStyle = sql_standard;
          ALTER DATABASE %1$s SET bytea_output = escape;
          ALTER DATABASE %1$s SET standard_conforming_strings = off"""
              .formatted(stack.database.name()));
      List<String> flags =
          List.of(
              "--database-url=" + stack.database.url(),
              "--redis-url=" + stack.server.url(),
              "--retention=2s");
      stack
          .adopt(RelayProcess.start(List.of("-Duser.timezone=Pacific/Pago_Pago"), Map.of(), flags))
          .awaitReady();

      stack.apply(
          """
          SET TimeZone = 'Asia/Kathmandu';
          INSERT INTO unstale.outbox (op, cache_key, bytes, version, ttl)
          VALUES ('put', 'k', decode('5c0a', 'hex'), 1, '1 hour')""");

      assertThat(stack.redis().get("k")).isEqualTo("\\\n");
      assertThat(stack.redis().ttl("k")).isBetween(3100L, 3600L);
      until(() -> stack.outboxRows() == 0);
    }
  }
}
