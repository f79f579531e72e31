package dev.unstale.relay.model;

import java.util.ArrayList;
import java.util.List;

/**
 * The form of a tracked table's keys. <code>{}</code> stands for any text without a colon, a final
 * <code>{*}</code> for any text at all, and a doubled brace for itself.
 */
final class Template {
  /** For each part between colons, the literal pieces around its placeholders. */
  private final List<List<String>> segments = new ArrayList<>();

  private final String literalPrefix;
  private final boolean openEnded;

  Template(String text) {
    List<String> pieces = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    StringBuilder prefix = new StringBuilder();
    boolean pastPlaceholder = false;
    boolean open = false;
    int at = 0;
    while (at < text.length() && !open) {
      open = at == text.length() - 3 && text.endsWith("{*}");
      char c = text.charAt(at);
      boolean placeholder = open || text.startsWith("{}", at);
      pastPlaceholder |= placeholder;
      if (!pastPlaceholder) {
        prefix.append(c);
      }
      if (placeholder || c == ':') {
        pieces.add(piece.toString());
        piece.setLength(0);
      } else {
        piece.append(c);
      }
      if (c == ':') {
        segments.add(pieces);
        pieces = new ArrayList<>();
      }
      at += placeholder || text.startsWith("{{", at) || text.startsWith("}}", at) ? 2 : 1;
    }
    pieces.add(piece.toString());
    segments.add(pieces);
    literalPrefix = prefix.toString();
    openEnded = open;
  }

  String literalPrefix() {
    return literalPrefix;
  }

  boolean matches(String key) {
    if (!key.startsWith(literalPrefix)) {
      return false;
    }
    String[] parts = key.split(":", -1);
    if (openEnded ? parts.length < segments.size() : parts.length != segments.size()) {
      return false;
    }
    for (int i = 0; i < segments.size(); i++) {
      if (!fits(segments.get(i), parts[i])) {
        return false;
      }
    }
    return true;
  }

  /** Taking each piece at its first occurrence never needs undoing, so no key is slow to match. */
  private static boolean fits(List<String> pieces, String part) {
    String first = pieces.get(0);
    if (pieces.size() == 1) {
      return part.equals(first);
    }
    if (!part.startsWith(first)) {
      return false;
    }
    int at = first.length();
    for (String middle : pieces.subList(1, pieces.size() - 1)) {
      int found = part.indexOf(middle, at);
      if (found < 0) {
        return false;
      }
      at = found + middle.length();
    }
    String last = pieces.get(pieces.size() - 1);
    return part.length() - last.length() >= at && part.endsWith(last);
  }
}
