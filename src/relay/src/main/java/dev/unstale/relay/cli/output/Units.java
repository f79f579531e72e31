package dev.unstale.relay.cli.output;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
public final class Units {

  private static final List<String> BYTE_UNITS = List.of("B", "kB", "MB", "GB", "TB");

  private Units() {}

  /** Such as {@code 1,234}. */
  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Such as {@code 1,234}, or {@code ~1,234} for an estimate. */
  public static String number(long number, boolean estimated) {
    return (estimated ? "~" : "") + number(number);
  }

  /** Such as {@code 1 key} or {@code 2 keys}. */
  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Such as {@code 1.5 MB}, in steps of 1,024 as PostgreSQL and Redis count. */
  public static String bytes(long bytes) {
    double size = (double) bytes;
    int unit = 0;
    for (; size >= 1024 && unit < BYTE_UNITS.size() - 1; unit++) {
      size /= 1024;
    }
    String format = unit == 0 || size >= 10 ? "%.0f %s" : "%.1f %s";
    return String.format(Locale.ROOT, format, size, BYTE_UNITS.get(unit));
  }

  /** Such as {@code 40ms}, {@code 12s} or {@code 3h 5m}. */
  public static String duration(Duration duration) {
    if (duration.toDays() > 0) {
      return pair(duration.toDays() + "d", duration.toHoursPart(), "h");
    }
    if (duration.toHours() > 0) {
      return pair(duration.toHours() + "h", duration.toMinutesPart(), "m");
    }
    if (duration.toMinutes() > 0) {
      return pair(duration.toMinutes() + "m", duration.toSecondsPart(), "s");
    }
    if (duration.toSeconds() > 0) {
      return duration.toSeconds() + "s";
    }
    return duration.toMillis() > 0 ? duration.toMillis() + "ms" : "0s";
  }

  /** Such as {@code 12s ago}. */
  public static String ago(Duration age) {
    return duration(age) + " ago";
  }

  /** Such as {@code 2026-03-01T09:30:00Z}. */
  public static String time(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static String pair(String larger, int smaller, String unit) {
    return smaller == 0 ? larger : larger + " " + smaller + unit;
  }
}
