package dev.unstale.relay.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands alone. The client's tests check a filter against a running relay. */
class BloomCommandIT {
  private static final String KEY = "unstale:default:bloom:{f}";
  private static final TestDatabase DATABASE = PostgresServer.shared().createDatabase();
  private static final RedisServer REDIS = RedisServer.start();

  @BeforeAll
  static void migrate() {
    run("migrate").orThrow();
    DATABASE.execute(
        """
        ALTER DATABASE %s SET IntervalStyle = 'postgres_verbose';
        CREATE TABLE hidden (id int);
        ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY
        """
            .formatted(DATABASE.name()));
  }

  @AfterAll
  static void stop() {
    REDIS.close();
  }

  @BeforeEach
  void empty() {
    REDIS.client().flushAll();
    DATABASE.execute("TRUNCATE unstale.bloom_filter, unstale.outbox");
  }

  @Test
  void statusShowsHowFullAFilterIsAndMissesOneThatIsGone() {
    CommandResult built = rebuild("SELECT generate_series(1, 60000) UNION ALL SELECT NULL;");
    assertThat(built.orThrow().stdout()).contains("60,000 items", "room for 120,002", "No relay");
    assertThat(run("status").stdout()).containsPattern("f .* ago +~[\\d,]+ +50% ");
    assertThat(filterInStatus().getAsJsonObject("fill").get("items").getAsLong())
        .isCloseTo(60_000, withinPercentage(2));
    assertThat(run(Map.of("UNSTALE_DATABASE_URL", DATABASE.url()), "status").stdout())
        .contains("unknown", "give --redis-url");

    REDIS.client().flushAll();
    assertThat(filterInStatus().get("state").getAsString()).isEqualTo("out_of_use");
    assertThat(run("status").stdout()).contains("unstale bloom rebuild f");
  }

  @Test
  void anOverfullFilterIsReportedAndCanBeDropped() {
    assertThat(
            run(
                    "bloom",
                    "rebuild",
                    "f",
                    "--query=SELECT generate_series(1, 9000)",
                    "--capacity=7000")
                .stdout())
        .contains("Overfull");
    assertThat(run("status").stdout()).contains("f is overfull");

    run("bloom", "drop", "f").orThrow();
    assertThat(REDIS.client().exists(KEY)).isFalse();
    assertThat(run("status").stdout()).doesNotContainIgnoringCase("bloom");
    assertThat(run("bloom", "drop", "f").exitCode()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "E'caf\\u00e9 \\t\\\\N?'::text",
        "true",
        "'ab'::char(5)",
        "'10.0.0.1'::inet",
        "'\\x00ff'::bytea",
        "'90 minutes'::interval",
        "'2030-01-02 03:04+05'::timestamptz"
      })
  void aRebuildSpellsAnItemAsTrackDoes(String value) throws NoSuchAlgorithmException {
    DATABASE.execute(
        """
        DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t AS SELECT %1$s AS id LIMIT 0;
        SELECT unstale.track('t', 't:{id}', bloom => 'f'); INSERT INTO t SELECT %1$s
        """
            .formatted(value));

    rebuild("SELECT id FROM t").orThrow();

    assertThat(
            holds(DATABASE.queryString("SELECT value FROM unstale.outbox WHERE op = 'bloom_add'")))
        .isTrue();
    assertThat(holds("something else")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          f   | SELECT 1, 2            | --json                 | 2 | must return (item)
          f   | SELEKT 1               | --json                 | 2 | valid SELECT
          f   | SELECT id FROM hidden  | --json                 | 1 | row-level security
          f   | SELECT 1 / (9 - n) FROM generate_series(1, 9) n | --capacity=9 | 1 | 22012
          f   | SELECT 1               | --capacity=0           | 2 | at least 1
          f   | SELECT 1               | --capacity=99999999999 | 2 | several filters
          f   | SELECT 1               | --false-positives=1    | 2 | from 0.000001 to 0.5
          {f} | SELECT 1               | --json                 | 2 | letters, digits
          """)
  void aRebuildThatFailsSaysWhyAndKeepsTheOldFilter(
      String name, String query, String option, int exitCode, String message)
      throws NoSuchAlgorithmException {
    rebuild("SELECT 'old'").orThrow();

    CommandResult result = run("bloom", "rebuild", name, "--query", query, option);

    assertThat(result.exitCode()).isEqualTo(exitCode);
    assertThat(result.stderr()).contains(message).hasLineCount(1);
    assertThat(REDIS.client().keys("*bloom*")).containsExactly(KEY);
    assertThat(holds("old")).isTrue();
  }

  /** Follows the format in docs/bloom.md, with none of the project's code. */
  private static boolean holds(String item) throws NoSuchAlgorithmException {
    String[] header = REDIS.client().getrange(KEY, 0, 127).split(" ", -1);
    byte[] sha1 = MessageDigest.getInstance("SHA-1").digest(item.getBytes(StandardCharsets.UTF_8));
    long start = new BigInteger(1, sha1, 0, 6).longValue();
    long step = new BigInteger(1, sha1, 6, 6).longValue();
    long bits = Long.parseLong(header[1]);
    return LongStream.range(0, Long.parseLong(header[2]))
        .allMatch(i -> REDIS.client().getbit(KEY, 1024 + (start + i * step) % bits));
  }

  private static JsonObject filterInStatus() {
    JsonObject status = JsonParser.parseString(run("status", "--json").stdout()).getAsJsonObject();
    return status.getAsJsonArray("bloom_filters").get(0).getAsJsonObject();
  }

  private static CommandResult rebuild(String query) {
    return run("bloom", "rebuild", "f", "--query", query);
  }

  private static CommandResult run(String... arguments) {
    return run(
        Map.of("UNSTALE_DATABASE_URL", DATABASE.url(), "UNSTALE_REDIS_URL", REDIS.url()),
        arguments);
  }

  private static CommandResult run(Map<String, String> environment, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode = Main.execute(environment, new PrintWriter(out), new PrintWriter(err), arguments);
    return new CommandResult(exitCode, out.toString(), err.toString());
  }
}
