package dev.unstale.relay.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.StreamEntry;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LeadershipIT {
  private static final long SEED = 20_270_104;
  private static final int WRITERS = 8;
  private static final int KEYS = 2000;
  private static final int KILLS = 3;

  @AutoClose final Stack stack = new Stack();

  @Test
  void aStoppedLeaderHandsOverWithoutBreakingTheStream() {
    RelayProcess leader = stack.startRelay();
    RelayProcess standby = stack.startRelay();
    assertThat(standby.log()).contains("Standing by").doesNotContain("Leading");

    standby.pause();
    assertThat(leader.terminate()).isZero();
    assertThat(stack.database.queryBoolean("SELECT lease_until = '-infinity' FROM unstale.target"))
        .as("the lease is given up, not left to expire")
        .isTrue();
    standby.resume();
    stack.apply("SELECT unstale.evict('key')");

    List<StreamEntry> entries = stack.stream();
    assertThat(IntStream.range(1, entries.size()))
        .allMatch(i -> entries.get(i).follows(entries.get(i - 1)));
  }

  @Test
  void eightWritersAndKilledRelaysLeaveNoStaleKey() throws Exception {
    stack.sql(
        "CREATE TABLE item AS SELECT i AS id, 0::bigint AS version FROM generate_series(1, "
            + KEYS
            + ") i");
    IntStream.rangeClosed(1, KEYS).forEach(id -> stack.redis().set("item:" + id, "0"));
    RelayProcess leader = stack.startRelay("--again-delay", "0s");
    AtomicBoolean writing = new AtomicBoolean(true);
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    List<Future<?>> writers = new ArrayList<>();
    try {
      for (int i = 0; i < WRITERS; i++) {
        Random random = new Random(SEED + i);
        writers.add(threads.submit(() -> write(random, writing)));
      }
      for (int kill = 1; kill <= KILLS; kill++) {
        RelayProcess standby = stack.startRelay("--again-delay", "0s");
        stack.awaitCaughtUp();
        // The last kill has no later writes to cover for what it loses.
        writing.set(kill < KILLS);
        leader.kill();
        leader = standby.awaitLog("Leading");
      }
      for (Future<?> writer : writers) {
        writer.get();
      }
    } finally {
      threads.shutdownNow();
    }

    stack.awaitCaughtUp();
    int cached = 0;
    for (List<String> row :
        stack.database.queryRows("SELECT id, version FROM item WHERE version > 0")) {
      String value = stack.redis().get("item:" + row.get(0));
      assertThat(value).as("item %s, seed %d", row.get(0), SEED).isIn(null, row.get(1));
      cached += value == null ? 0 : 1;
    }
    assertThat(cached).isGreaterThan(20);
  }

  private Void write(Random random, AtomicBoolean writing) throws SQLException {
    try (Connection connection = stack.database.begin()) {
      while (writing.get()) {
        // The id is taken before the row's lock, so that ids and commits come in different orders.
        TestDatabase.execute(
            connection, "SELECT pg_current_xact_id(), pg_sleep(?)", random.nextDouble() / 50);
        String call =
            switch (random.nextInt(4)) {
              case 0 -> "evict('item:' || id)";
              case 1 -> "evict('item:' || id, version)";
              default -> "put('item:' || id, version::text, version)";
            };
        TestDatabase.execute(
            connection,
            "WITH changed AS (UPDATE item SET version = version + 1 WHERE id = ? RETURNING *)"
                + (" SELECT unstale." + call + " FROM changed"),
            1 + random.nextInt(random.nextBoolean() ? 5 : KEYS));
        if (random.nextInt(50) == 0) {
          TestDatabase.execute(connection, "SELECT pg_sleep(0.3)");
        }
        if (random.nextInt(10) == 0) {
          connection.rollback();
        } else {
          connection.commit();
        }
      }
    }
    return null;
  }
}
