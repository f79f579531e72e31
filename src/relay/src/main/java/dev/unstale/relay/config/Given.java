package dev.unstale.relay.config;

import java.util.List;

/**
 * A value as it was written.
 *
 * @param origin the flag, variable or line that gave it, for error messages
 * @param items the items, if it was written as a YAML list
 */
record Given(String origin, String text, List<String> items) {
  Given(String origin, String text) {
    this(origin, text, List.of());
  }

  BadSetting refuse(String problem) {
    return new BadSetting(origin + ": " + problem);
  }

  @Override
  public String toString() {
    return origin;
  }
}
