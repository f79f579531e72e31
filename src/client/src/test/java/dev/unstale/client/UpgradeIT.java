package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** What a release stored in PostgreSQL and Redis must open whole in today's code. */
class UpgradeIT {
  /** A client counts an entry's time to live from its load, which for these is long ago. */
  private static final Duration SINCE_ANY_RELEASE = Duration.ofDays(3650);

  @AutoClose final RedisServer server = RedisServer.start();
  final TestDatabase database = PostgresServer.shared().createDatabase();

  static Stream<Path> releases() throws IOException {
    return Files.list(Path.of("src/test/resources/releases"));
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aReleasesDataOpensWhole(Path release) throws IOException {
    load(release);
    Jedis redis = server.client();
    assertThat(database.queryStrings("SELECT cache_key FROM unstale.pending"))
        .contains("product:2");
    assertThat(redis.exists("product:2")).isTrue();

    try (RelayProcess relay = RelayProcess.start(database.url(), server.url());
        Unstale unstale = Unstale.connect(server.url())) {
      relay.awaitLog("The repair is complete");
      UnstaleCache<Long, String> names =
          unstale.cache("product", Codec.utf8()).ttl(SINCE_ANY_RELEASE).build(id -> "loaded");
      Waits.eventually(() -> assertThat(names.peek(1L)).isPresent());
      assertThat(names.get(1L)).contains("Kettle");
      assertThat(names.get(2L)).as("the row that was pending").contains("loaded");
      Waits.eventually(() -> assertThat(unstale.bloom("products").mightContain("999")).isFalse());
      assertThat(unstale.bloom("products").mightContain("1")).isTrue();
      assertThat(database.queryStrings("SELECT cache_key FROM unstale.dead_letter"))
          .containsExactly("session:1");

      database.execute(
          "SELECT unstale.put('price:1', 'older', 4); UPDATE products SET name = 'Pot' WHERE id = 1");
      Waits.eventually(() -> assertThat(names.get(1L)).contains("loaded"));
      assertThat(redis.get("price:1")).as("guarded by its fence").isEqualTo("199");
    }
  }

  private void load(Path release) throws IOException {
    CommandResult.of(
            new ProcessBuilder(
                Programs.postgres("psql"),
                "--no-psqlrc",
                "--set=ON_ERROR_STOP=1",
                "--file=" + release.resolve("postgres.sql"),
                database.url()))
        .orThrow();
    for (String line : Files.readAllLines(release.resolve("redis.txt"))) {
      String[] keyAndDump = line.split(" ", -1);
      server.client().restore(keyAndDump[0], 0, HexFormat.of().parseHex(keyAndDump[1]));
    }
  }
}
