package dev.unstale.relay.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lengths of time as people write them: 500ms, 30s, 1h30m, 5 minutes, PT5M. */
public final class Durations {
  private static final Duration MAX = Duration.ofDays(3650);
  private static final int MAX_CHARS = 64;
  private static final Pattern PART = Pattern.compile("\\G(\\d{1,9}(?:\\.\\d{1,9})?) *([a-z]+) *");

  private Durations() {}

  /** Returns a duration of zero to ten years, or throws {@link IllegalArgumentException}. */
  public static Duration parse(String text) {
    String written = text.strip().toLowerCase(Locale.ROOT);
    if (written.isEmpty() || written.length() > MAX_CHARS) {
      throw malformed();
    }
    if (written.equals("0")) {
      return Duration.ZERO;
    }
    Duration duration = written.startsWith("p") ? iso(written) : sumOfParts(written);
    if (duration.isNegative() || duration.compareTo(MAX) > 0) {
      throw new IllegalArgumentException("it must be between 0 and " + MAX.toDays() + "d");
    }
    return duration;
  }

  private static Duration iso(String written) {
    try {
      return Duration.parse(written);
    } catch (DateTimeParseException e) {
      throw malformed();
    }
  }

  private static Duration sumOfParts(String written) {
    Duration sum = Duration.ZERO;
    Matcher part = PART.matcher(written);
    int end = 0;
    while (part.find()) {
      BigDecimal unitMillis = BigDecimal.valueOf(unit(part.group(2)).toMillis());
      sum = sum.plusMillis(new BigDecimal(part.group(1)).multiply(unitMillis).longValue());
      end = part.end();
    }
    if (end < written.length()) {
      throw malformed();
    }
    return sum;
  }

  private static Duration unit(String name) {
    return switch (name) {
      case "ms", "millisecond", "milliseconds" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      default -> throw malformed();
    };
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "write a time with its unit, as 500ms, 30s, 5m, 1h30m, 2d or PT5M");
  }
}
