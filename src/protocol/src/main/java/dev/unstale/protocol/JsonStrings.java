package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;

/** JSON arrays of strings, the form in which keys and prefixes travel. */
public final class JsonStrings {
  private JsonStrings() {}

  /** Written by hand because every evicted key passes through here, and few need escaping. */
  public static byte[] encode(Collection<String> strings) {
    if (strings.isEmpty()) {
      return new byte[] {'[', ']'};
    }
    List<String> escaped = new ArrayList<>(strings.size());
    for (String string : strings) {
      escaped.add(isPlain(string) ? string : escape(string));
    }
    return ("[\"" + String.join("\",\"", escaped) + "\"]").getBytes(UTF_8);
  }

  /** Throws {@link IllegalArgumentException} for anything but an array of strings. */
  public static List<String> decode(String json) {
    if (json.equals("[]")) {
      return List.of();
    }
    try (JsonReader reader = new JsonReader(new StringReader(json))) {
      List<String> strings = new ArrayList<>();
      reader.beginArray();
      while (reader.hasNext()) {
        strings.add(reader.nextString());
      }
      reader.endArray();
      return strings;
    } catch (IOException | IllegalStateException e) {
      throw new IllegalArgumentException("Not a JSON array of strings", e);
    }
  }

  private static boolean isPlain(String string) {
    for (int i = 0; i < string.length(); i++) {
      if (needsEscape(string.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  private static String escape(String string) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < string.length(); i++) {
      char c = string.charAt(i);
      if (c < ' ') {
        escaped.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        escaped.append(needsEscape(c) ? "\\" : "").append(c);
      }
    }
    return escaped.toString();
  }

  private static boolean needsEscape(char c) {
    return c < ' ' || c == '"' || c == '\\';
  }
}
