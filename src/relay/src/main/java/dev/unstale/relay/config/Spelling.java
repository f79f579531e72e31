package dev.unstale.relay.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the name that someone meant. */
public final class Spelling {
  private static final int MAX_COMPARED_CHARS = 100;

  private Spelling() {}

  /** Returns the known name that is the fewest edits away, whatever its case. */
  public static String nearest(String typed, Collection<String> known) {
    String start = typed.substring(0, Math.min(typed.length(), MAX_COMPARED_CHARS));
    return known.stream()
        .min(Comparator.comparingInt(name -> edits(fold(start), fold(name))))
        .orElseThrow();
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** Counts insertions and deletions, so that a shortened name is near its full form. */
  private static int edits(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int[] next = new int[row.length];
      next[0] = i + 1;
      for (int j = 0; j < to.length(); j++) {
        next[j + 1] = from.charAt(i) == to.charAt(j) ? row[j] : 1 + Math.min(row[j + 1], next[j]);
      }
      row = next;
    }
    return row[to.length()];
  }
}
