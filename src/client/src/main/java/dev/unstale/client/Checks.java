package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;

/** Refuses bad settings and names, saying which and why. */
final class Checks {

  private static final Duration LONGEST = Duration.ofDays(3650);
  private static final int MAX_NAME_BYTES = 65_536;

  private Checks() {}

  static void that(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalArgumentException(rule);
    }
  }

  static Duration positive(String setting, Duration value) {
    that(
        value.compareTo(Duration.ofMillis(1)) >= 0 && value.compareTo(LONGEST) <= 0,
        setting + " must be between 1 ms and 10 years, not " + value);
    return value;
  }

  static Duration zeroOrPositive(String setting, Duration value) {
    return value.isZero() ? value : positive(setting, value);
  }

  /** A key that no outbox row can name could be cached, but never evicted. */
  static String evictable(String name) {
    that(
        name.length() <= MAX_NAME_BYTES / 3
            || (name.length() <= MAX_NAME_BYTES && name.getBytes(UTF_8).length <= MAX_NAME_BYTES),
        "A key or tag must not exceed 64 KB. Use a digest of it.");
    int index = 0;
    while (index < name.length()) {
      int point = name.codePointAt(index);
      that(
          point != 0 && (point < Character.MIN_SURROGATE || point > Character.MAX_SURROGATE),
          "A key or tag must be text that PostgreSQL can store: no NUL, and no lone surrogate.");
      index += Character.charCount(point);
    }
    return name;
  }
}
