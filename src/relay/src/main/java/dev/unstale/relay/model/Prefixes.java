package dev.unstale.relay.model;

import java.util.Collection;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** A set of literal prefixes, none of which starts with another. */
public final class Prefixes {
  private final NavigableSet<String> prefixes = new TreeSet<>();

  public void add(String prefix) {
    if (covers(prefix)) {
      return;
    }
    String longer = prefixes.ceiling(prefix);
    while (longer != null && longer.startsWith(prefix)) {
      prefixes.remove(longer);
      longer = prefixes.ceiling(prefix);
    }
    prefixes.add(prefix);
  }

  public boolean covers(String key) {
    String nearest = prefixes.floor(key);
    return nearest != null && key.startsWith(nearest);
  }

  public int size() {
    return prefixes.size();
  }

  public List<String> toList() {
    return List.copyOf(prefixes);
  }

  /** The longest text that all of these start with. */
  public static String common(Collection<String> texts) {
    String common = texts.iterator().next();
    for (String text : texts) {
      int length = 0;
      int most = Math.min(common.length(), text.length());
      while (length < most && common.charAt(length) == text.charAt(length)) {
        length++;
      }
      common = shortened(common, length);
    }
    return common;
  }

  /** The beginning of a text, without half a character at its end. */
  public static String shortened(String text, int maxLength) {
    if (text.length() <= maxLength) {
      return text;
    }
    boolean splits = maxLength > 0 && Character.isHighSurrogate(text.charAt(maxLength - 1));
    return text.substring(0, splits ? maxLength - 1 : maxLength);
  }
}
