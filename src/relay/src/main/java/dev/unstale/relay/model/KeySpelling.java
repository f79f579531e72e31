package dev.unstale.relay.model;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A key, and the ways in which frameworks and people respell it: with other separators, in another
 * case, or with more or less in front.
 */
public final class KeySpelling {

  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");
  private static final int MAX_PATTERN_LETTERS = 32;
  private static final int MAX_DROPPED_PARTS = 3;

  private final String key;
  private final List<String> words;

  public KeySpelling(String key) {
    this.key = key;
    this.words = words(key);
  }

  /** The key, then the usual respellings, which can be looked up without a scan. */
  public List<String> guesses() {
    Set<String> guesses = new LinkedHashSet<>();
    guesses.add(key);
    guesses.add(key.replaceFirst(":+", "::")); // Spring
    guesses.add(key.replace("::", ":"));
    guesses.add(":1:" + key); // Django
    guesses.add(key.toLowerCase(Locale.ROOT));
    guesses.add(String.join(":", words));
    guesses.add(key.strip());
    String shorter = key;
    for (int dropped = 0; dropped < MAX_DROPPED_PARTS; dropped++) {
      shorter = shorter.substring(shorter.indexOf(':') + 1);
      if (words(shorter).size() > 1) {
        guesses.add(shorter);
      }
    }
    guesses.remove("");
    return List.copyOf(guesses);
  }

  /** Whether another key ends in the same words. */
  public boolean resembles(String other) {
    List<String> theirs = words(other);
    int extra = theirs.size() - words.size();
    return !words.isEmpty() && extra >= 0 && theirs.subList(extra, theirs.size()).equals(words);
  }

  /** A Redis pattern that lets through the keys which resemble this one, and few others. */
  public String pattern() {
    StringBuilder pattern = new StringBuilder("*");
    String last = words.isEmpty() ? "" : words.get(words.size() - 1);
    last.chars()
        .takeWhile(c -> c < 128)
        .limit(MAX_PATTERN_LETTERS)
        .forEach(c -> pattern.append("[%c%c]".formatted(c, Character.toUpperCase(c))));
    return pattern.append('*').toString();
  }

  private static List<String> words(String key) {
    return WORD.matcher(key.toLowerCase(Locale.ROOT)).results().map(MatchResult::group).toList();
  }
}
