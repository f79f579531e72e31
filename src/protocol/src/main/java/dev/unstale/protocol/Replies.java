package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a reply as the type that its command gives, or throws {@link RedisFailure}. */
public final class Replies {
  private Replies() {}

  /** Reads a string or an integer as text. */
  public static String text(@Nullable Object reply) {
    return reply instanceof Long number
        ? number.toString()
        : new String(as(byte[].class, reply), UTF_8);
  }

  public static long number(@Nullable Object reply) {
    return as(Long.class, reply);
  }

  public static List<?> list(@Nullable Object reply) {
    return as(List.class, reply);
  }

  /** Reads an array of alternating names and values, leaving out values that are not strings. */
  public static Map<String, String> fields(@Nullable Object reply) {
    List<?> items = list(reply);
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; i + 1 < items.size(); i += 2) {
      if (items.get(i + 1) instanceof byte[] value) {
        fields.put(text(items.get(i)), text(value));
      }
    }
    return fields;
  }

  /** Passes a reply on, unless it is the server's refusal of the named command. */
  static @Nullable Object orThrow(Endpoint server, String command, @Nullable Object reply) {
    if (reply instanceof ReplyError error) {
      throw new RedisFailure(server, command, error);
    }
    return reply;
  }

  private static <T> T as(Class<T> type, @Nullable Object reply) {
    if (reply != null && type.isInstance(reply)) {
      return type.cast(reply);
    }
    throw new RedisFailure(
        reply instanceof ReplyError error
            ? "Redis refused a command: " + error.message()
            : "Redis gave a reply that is not the expected " + type.getSimpleName());
  }
}
