package dev.unstale.protocol;

import java.util.List;

/**
 * How far one primary's copy of the data has been invalidated: all that committed before {@code
 * millis} on its clock, except under the prefixes that are still being swept.
 */
public record Upto(long millis, List<String> prefixes) {

  /** What a missing key promises. */
  public static final Upto UNKNOWN = new Upto(0, List.of());

  /** Reads the value of {@link RedisKeys#upto}, or throws {@link IllegalArgumentException}. */
  public static Upto parse(String text) {
    int space = text.indexOf(' ');
    if (space < 0) {
      throw new IllegalArgumentException("An upto value is a time, a space and a JSON array");
    }
    return new Upto(
        Long.parseLong(text, 0, space, 10), JsonStrings.decode(text.substring(space + 1)));
  }

  /** Whether this key may be stale whatever {@code millis} says. */
  public boolean isSweeping(String key) {
    for (String prefix : prefixes) {
      if (key.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
