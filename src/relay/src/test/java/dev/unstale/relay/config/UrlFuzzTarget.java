package dev.unstale.relay.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisUrl;
import java.util.List;
import org.postgresql.Driver;

/** What must hold of the URL parsers for any input. Jazzer calls it from {@link UrlFuzzIT}. */
public final class UrlFuzzTarget {
  private static final List<String> STARTS =
      List.of(
          "",
          "redis://",
          "rediss+sentinel://",
          "redis+cluster://",
          "postgres://",
          "jdbc:postgresql://");
  private static final String SECRET = "Zq7Zq7";

  private UrlFuzzTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    if (text.contains("Zq")) {
      return;
    }
    String start = STARTS.get(input.length % STARTS.size());
    check(start + text);
    check(start + "user:" + SECRET + text);
    check(start + "user:" + text + SECRET + "@host/0");
  }

  /** Only the parsers' own refusals may be thrown, and they never quote the input. */
  private static void check(String text) {
    try {
      if (text.startsWith("redis")) {
        checkRedis(RedisUrl.parse(text));
      } else {
        checkDatabase(DatabaseUrl.parse(text));
      }
    } catch (IllegalArgumentException e) {
      if (e.getClass() != IllegalArgumentException.class || e.getMessage().contains(SECRET)) {
        throw e;
      }
    }
  }

  private static void checkRedis(RedisUrl url) {
    assertThat(url.endpoints())
        .isNotEmpty()
        .allMatch(host -> host.port() > 0 && host.port() < 65_536);
    assertThat(url.database()).isNotNegative();
  }

  /** The driver must find the same database, and no property smuggled in through its name. */
  private static void checkDatabase(DatabaseUrl url) {
    var seen = Driver.parseURL(url.jdbcUrl(), null);
    assertThat(seen)
        .containsEntry("PGDBNAME", url.database())
        .containsOnlyKeys("PGDBNAME", "PGHOST", "PGPORT");
  }
}
