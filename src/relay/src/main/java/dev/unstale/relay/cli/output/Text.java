package dev.unstale.relay.cli.output;

import java.util.Locale;
import java.util.regex.Pattern;

/** Makes text from users and servers safe to print on one line of a terminal. */
public final class Text {

  private static final Pattern SHELL_WORD = Pattern.compile("[\\w@%+=:,./-]+");
  private static final int MAX_KEY_LENGTH = 72;

  private Text() {}

  /** Spells out whatever a terminal would obey or hide. */
  public static String safe(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    text.codePoints().forEach(codePoint -> safe.append(spelling(codePoint)));
    return safe.toString();
  }

  /** A whole key, quoted if it could otherwise be mistaken for another. */
  public static String wholeKey(String key) {
    boolean plain =
        !key.isEmpty()
            && key.codePoints().noneMatch(c -> c == ' ' || c == '"' || c == '\\' || isHidden(c));
    return plain ? key : '"' + safe(key.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  /** A key that fits a table. A long one loses its middle, since ids tend to come last. */
  public static String key(String key) {
    String whole = wholeKey(key);
    if (whole.codePointCount(0, whole.length()) <= MAX_KEY_LENGTH) {
      return whole;
    }
    int kept = MAX_KEY_LENGTH / 2 - 2;
    return whole.substring(0, whole.offsetByCodePoints(0, kept))
        + "..."
        + whole.substring(whole.offsetByCodePoints(whole.length(), -kept));
  }

  /** An argument of a suggested command, which is safe to paste into a shell. */
  public static String shellWord(String word) {
    return SHELL_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  /** Whether a character controls the terminal, is invisible, or passes for a plain space. */
  static boolean isHidden(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      case Character.SPACE_SEPARATOR -> codePoint != ' ';
      default -> false;
    };
  }

  /** The escape that JSON and Java share. */
  static String escape(int codePoint) {
    StringBuilder escape = new StringBuilder();
    for (char unit : Character.toChars(codePoint)) {
      escape.append(String.format(Locale.ROOT, "\\u%04x", (int) unit));
    }
    return escape.toString();
  }

  /** The terminal columns that safe text takes, near enough to line up a table. */
  static int width(String text) {
    return text.codePoints().map(Text::width).sum();
  }

  private static int width(int codePoint) {
    if (Character.getType(codePoint) == Character.NON_SPACING_MARK) {
      return 0;
    }
    return switch (Character.UnicodeScript.of(codePoint)) {
      case HAN, HIRAGANA, KATAKANA, HANGUL -> 2;
      default -> codePoint >= 0x1F300 && codePoint <= 0x1FAFF ? 2 : 1;
    };
  }

  private static String spelling(int codePoint) {
    return switch (codePoint) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> isHidden(codePoint) ? escape(codePoint) : Character.toString(codePoint);
    };
  }
}
