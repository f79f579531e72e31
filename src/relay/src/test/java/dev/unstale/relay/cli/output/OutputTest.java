package dev.unstale.relay.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutputTest {

  private record Report(
      String cacheKey, Duration lag, Instant at, Finding.Level level, String none) {}

  @Test
  void anyTextIsPrintedSafelyAndSurvivesJson() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      int bound = new int[] {0xA1, 0x2100, 0x110000}[i % 3];
      String key = new String(random.ints(1 + i % 100, 0, bound).toArray(), 0, 1 + i % 100);

      assertThat(Text.safe(key) + Text.key(key))
          .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}]");
      assertThat(Json.of(key)).matches("[ -~]*");
      assertThat(JsonParser.parseString(Json.of(key)).getAsString()).isEqualTo(key);
    }
  }

  @Test
  void keysThatDifferLookDifferent() {
    assertThat(Stream.of("a", "a ", "a\u00a0", "a\u200b", "a\n", "a\\n", "\"a\"").map(Text::key))
        .doesNotHaveDuplicates();
    assertThat(Text.key("product:" + "x".repeat(1000) + ":42"))
        .startsWith("product:")
        .endsWith(":42")
        .hasSize(71);
  }

  @Test
  void suggestedCommandsAreSafeToPaste() {
    assertThat(Hints.key("product:42")).isEqualTo("product:42");
    assertThat(Hints.key("it's $(x)")).isEqualTo("'it'\\''s $(x)'");
    assertThat(Stream.of("a\nb", "--all").map(Hints::key)).containsOnly("KEY");
    assertThat(new Hints("eu").command("ack", "default")).isEqualTo("unstale ack --target default");
  }

  @Test
  void jsonNamesCarryUnits() {
    assertThat(
            Json.of(
                new Report("k", Duration.ofMillis(1500), Instant.EPOCH, Finding.Level.FAULT, null)))
        .isEqualTo(
            "{\"cache_key\":\"k\",\"lag_seconds\":1.500,\"at\":\"1970-01-01T00:00:00Z\",\"level\":\"fault\",\"none\":null}");
  }

  @Test
  void columnsLineUp() {
    assertThat(new Table("KEY", ">N").row("商品", 1).row("a\n", 100).lines())
        .containsExactly("KEY     N", "商品    1", "a\\n   100");
  }

  @Test
  void unitsStayShort() {
    assertThat(
            Stream.of(-5, 40, 61_000, 3_600_000, 90_000_000)
                .map(ms -> Units.duration(Duration.ofMillis(ms))))
        .containsExactly("0s", "40ms", "1m 1s", "1h", "1d 1h");
    assertThat(Stream.of(0, 1536, 50 << 20).map(Units::bytes))
        .containsExactly("0 B", "1.5 kB", "50 MB");
  }

  @Test
  void progressInLogIsRareAndPlain() {
    AtomicLong nanos = new AtomicLong();
    StringWriter log = new StringWriter();
    try (Progress progress =
        new Progress(new PrintWriter(log), false, nanos::get, "Adding", 1000)) {
      for (int second = 0; second < 9; second++) {
        nanos.addAndGet(1_000_000_000);
        progress.add(100);
      }
    }
    assertThat(log.toString().lines())
        .containsExactly("Adding [############------------] 50% 500 (100/s)");
  }
}
