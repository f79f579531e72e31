package dev.unstale.chaos;

import java.util.Optional;
import java.util.regex.Pattern;

/** What is cached for an item: its version, and how long the loader took to get it. */
record Value(long version, long loadMillis) {
  private static final Pattern TEXT = Pattern.compile("<version (\\d+) took (\\d+)>");

  /** Finds a value inside whatever the client has wrapped round it. A lease holds none. */
  static Optional<Value> find(String stored) {
    return TEXT.matcher(stored)
        .results()
        .findFirst()
        .map(match -> new Value(Long.parseLong(match.group(1)), Long.parseLong(match.group(2))));
  }

  @Override
  public String toString() {
    return "<version " + version + " took " + loadMillis + ">";
  }
}
