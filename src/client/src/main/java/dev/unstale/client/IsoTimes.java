package dev.unstale.client;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * Parses the usual form of the two commonest time types. The JDK's general parser, which gets the
 * other forms, would take longer than all the rest of a typical row.
 */
final class IsoTimes {

  private static final String FORM = "0000-00-00T00:00:00.000000000";
  private static final int SECONDS_END = 19;

  private IsoTimes() {}

  static Instant instant(String text) {
    LocalDateTime utc = text.endsWith("Z") ? usual(text, text.length() - 1) : null;
    return utc == null ? Instant.parse(text) : utc.toInstant(ZoneOffset.UTC);
  }

  static LocalDateTime local(String text) {
    LocalDateTime time = usual(text, text.length());
    return time == null ? LocalDateTime.parse(text) : time;
  }

  private static @Nullable LocalDateTime usual(String text, int end) {
    if (end < SECONDS_END || end > FORM.length()) {
      return null;
    }
    for (int i = 0; i < end; i++) {
      char c = text.charAt(i);
      if (FORM.charAt(i) != (c >= '0' && c <= '9' ? '0' : c)) {
        return null;
      }
    }
    int nanos = 0;
    for (int i = SECONDS_END + 1; i < FORM.length(); i++) {
      nanos = 10 * nanos + (i < end ? text.charAt(i) - '0' : 0);
    }
    int hour = Integer.parseInt(text, 11, 13, 10);
    int second = Integer.parseInt(text, 17, 19, 10);
    // An Instant may say 24:00, or have a leap second.
    return hour > 23 || second > 59
        ? null
        : LocalDateTime.of(
            Integer.parseInt(text, 0, 4, 10),
            Integer.parseInt(text, 5, 7, 10),
            Integer.parseInt(text, 8, 10, 10),
            hour,
            Integer.parseInt(text, 14, 16, 10),
            second,
            nanos);
  }
}
