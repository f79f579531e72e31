package dev.unstale.relay.cli;

import java.util.regex.Pattern;

/** Keeps users' text from moving the cursor, forging a line or reversing what a terminal shows. */
final class Printable {
  private static final Pattern CONTROL =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

  private Printable() {}

  /** Returns the text on one line, with each control character written as its escape. */
  static String line(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0)));
  }
}
