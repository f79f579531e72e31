package dev.unstale.relay.config;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisUrl;
import dev.unstale.protocol.ServerUrl;
import dev.unstale.protocol.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Every {@link Setting}, checked. A URL may be missing until a command asks for it.
 *
 * @param allowedPrefixes empty if every key is allowed
 * @param againDelay zero if evictions are not repeated
 */
public record Settings(
    @Nullable DatabaseUrl databaseIfSet,
    @Nullable RedisUrl redisIfSet,
    @Nullable Path redisCaFile,
    String target,
    String keyPrefix,
    List<String> allowedPrefixes,
    int maxAttempts,
    Duration retention,
    Duration againDelay,
    String httpAddress,
    int httpPort,
    boolean jsonLogs,
    String logLevel) {
  private static final int MAX_ATTEMPTS = 1000;
  private static final Pattern NOT_MEANT_LITERALLY =
      Pattern.compile("^[\"'\\p{Pi}]|\\$\\{|[\\r\\n]|\\*$");
  private static final int MAX_PORT = 65_535;
  private static final Duration MIN_RETENTION = Duration.ofSeconds(1);

  /**
   * Reads and checks all settings, or throws {@link BadSetting}.
   *
   * @param flags by {@link Setting#key}
   */
  public static Settings load(Map<String, String> flags, Map<String, String> environment) {
    Sources in = new Sources(flags, environment);
    RedisUrl redis =
        url(in, Setting.REDIS_URL, Setting.REDIS_PASSWORD, RedisUrl::parse, RedisUrl::withPassword);
    return new Settings(
        url(
            in,
            Setting.DATABASE_URL,
            Setting.DATABASE_PASSWORD,
            DatabaseUrl::parse,
            DatabaseUrl::withPassword),
        redis,
        caFile(in.get(Setting.REDIS_CA_FILE), redis),
        parse(in.get(Setting.TARGET), text -> new RedisKeys(text, "").target()),
        parse(
            in.get(Setting.KEY_PREFIX),
            text -> new RedisKeys("default", literal(text)).keyPrefix()),
        prefixes(in.get(Setting.ALLOWED_PREFIXES)),
        number(in.get(Setting.MAX_ATTEMPTS), 1, MAX_ATTEMPTS),
        retention(in.get(Setting.RETENTION)),
        parse(in.get(Setting.AGAIN_DELAY), Durations::parse),
        address(in.get(Setting.HTTP_ADDRESS)),
        number(in.get(Setting.HTTP_PORT), 0, MAX_PORT),
        choice(in.get(Setting.LOG_FORMAT), "plain", "json").equals("json"),
        choice(in.get(Setting.LOG_LEVEL), "debug", "info", "warn", "error"));
  }

  /** Returns the database's URL, or throws {@link BadSetting} if none is set. */
  public DatabaseUrl database() {
    return required(databaseIfSet, Setting.DATABASE_URL);
  }

  /** Returns Redis's URL, or throws {@link BadSetting} if none is set. */
  public RedisUrl redis() {
    return required(redisIfSet, Setting.REDIS_URL);
  }

  private static <T> T required(@Nullable T value, Setting setting) {
    if (value == null) {
      throw new BadSetting(
          "%1$s is not set. Give --%1$s, %2$s, or %1$s in a --config file"
              .formatted(setting.key(), Setting.environmentName(setting.key())));
    }
    return value;
  }

  private static <T> T parse(Given given, Function<String, T> parser) {
    try {
      return parser.apply(given.text());
    } catch (IllegalArgumentException e) {
      throw given.refuse(String.valueOf(e.getMessage()));
    }
  }

  private static <T> @Nullable T url(
      Sources in,
      Setting url,
      Setting password,
      Function<String, T> parser,
      BiFunction<T, String, T> withPassword) {
    Given given = in.get(url);
    String secret = in.get(password).text();
    if (given.text().isEmpty()) {
      return null;
    }
    T parsed = parse(given, parser);
    // A URL in a flag keeps its own password, though the environment holds another role's.
    boolean keepsItsOwn = in.outranks(url, password) && hasPassword(ServerUrl.parse(given.text()));
    return secret.isEmpty() || keepsItsOwn ? parsed : withPassword.apply(parsed, secret);
  }

  private static boolean hasPassword(ServerUrl url) {
    return url.password() != null || url.parameters().containsKey("password");
  }

  private static @Nullable Path caFile(Given given, @Nullable RedisUrl redis) {
    if (given.text().isEmpty()) {
      return null;
    }
    if (redis != null && !redis.tls()) {
      throw given.refuse("the Redis URL does not use TLS; start it with rediss");
    }
    parse(given, text -> Tls.trusting(Path.of(text)));
    return Path.of(given.text());
  }

  private static List<String> prefixes(Given given) {
    List<String> prefixes =
        given.text().isEmpty()
            ? given.items()
            : Arrays.stream(given.text().split(",", -1)).map(String::strip).toList();
    if (prefixes.contains("")) {
      throw given.refuse("an empty prefix would allow every key; remove it");
    }
    return parse(given, unused -> prefixes.stream().map(Settings::literal).toList());
  }

  /** With any of these left in a prefix, no eviction would reach its key. */
  private static String literal(String prefix) {
    if (NOT_MEANT_LITERALLY.matcher(prefix).find()) {
      throw new IllegalArgumentException(
          "a prefix is literal, so write it without quotes of its own, ${...}, a line break or a final *");
    }
    return prefix;
  }

  private static int number(Given given, int min, int max) {
    String text = given.text().strip();
    int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
    if (number < min || number > max) {
      throw given.refuse("it must be a whole number from " + min + " to " + max);
    }
    return number;
  }

  private static Duration retention(Given given) {
    Duration retention = parse(given, Durations::parse);
    if (retention.compareTo(MIN_RETENTION) < 0) {
      throw given.refuse("it must be at least 1s");
    }
    return retention;
  }

  private static String address(Given given) {
    String text = given.text().strip();
    if (!text.matches("[\\w.-]+|\\[?\\p{XDigit}*:\\p{XDigit}*:[\\w:.%]*]?")) {
      throw given.refuse("it must be a host name or an address without a port, such as 0.0.0.0");
    }
    return text;
  }

  private static String choice(Given given, String... choices) {
    String text = given.text().strip().toLowerCase(Locale.ROOT);
    if (!List.of(choices).contains(text)) {
      throw given.refuse("it must be one of " + String.join(", ", choices));
    }
    return text;
  }
}
