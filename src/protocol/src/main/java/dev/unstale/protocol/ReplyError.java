package dev.unstale.protocol;

import org.jspecify.annotations.Nullable;

/**
 * An error that Redis gave as its reply to one command.
 *
 * @param message the whole line, with its code
 */
public record ReplyError(String message) {
  /** Returns the first word, such as {@code NOPERM}. */
  public String code() {
    int space = message.indexOf(' ');
    return space < 0 ? message : message.substring(0, space);
  }

  /** Returns where a MOVED or ASK reply from the given node points, or null for other errors. */
  public @Nullable Endpoint redirect(Endpoint from) {
    if (!message.startsWith("MOVED ") && !message.startsWith("ASK ")) {
      return null;
    }
    int colon = message.lastIndexOf(':');
    String host = message.substring(message.lastIndexOf(' ') + 1, colon);
    return new Endpoint(
        host.isEmpty() ? from.host() : host, Integer.parseInt(message.substring(colon + 1)));
  }
}
