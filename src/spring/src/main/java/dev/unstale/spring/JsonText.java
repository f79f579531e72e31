package dev.unstale.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.client.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;

/** JSON for a value that is one long string, which Gson would handle a character at a time. */
final class JsonText {
  static final Codec<String> TEXT = Codec.of(JsonText::quote, JsonText::unquote);

  /** As Base64, where Gson would write a number for each byte. */
  static final Codec<byte[]> BYTES =
      Codec.of(
          bytes -> escape(Base64.getEncoder().encode(bytes)),
          json -> Base64.getDecoder().decode(Arrays.copyOfRange(json, 1, json.length - 1)));

  private static final String ESCAPED = "\"\\\n\r\t";
  private static final String ESCAPES = "\"\\nrt";
  private static final int LONGEST_ESCAPE = 6;

  private JsonText() {}

  private static byte[] quote(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    if (!new String(utf8, UTF_8).equals(text)) {
      throw new IllegalArgumentException("UTF-8 cannot hold a lone surrogate.");
    }
    return escape(utf8);
  }

  private static byte[] escape(byte[] utf8) {
    ByteBuffer json = ByteBuffer.allocate(utf8.length + 2).put((byte) '"');
    int done = 0;
    for (int at = nextEscaped(utf8, 0); at < utf8.length; at = nextEscaped(utf8, done)) {
      if (json.remaining() < utf8.length - done + LONGEST_ESCAPE) {
        json = ByteBuffer.allocate(json.capacity() * 5 / 4 + LONGEST_ESCAPE).put(json.flip());
      }
      json.put(utf8, done, at - done).put((byte) '\\');
      int letter = ESCAPED.indexOf(utf8[at]);
      if (letter >= 0) {
        json.put((byte) ESCAPES.charAt(letter));
      } else {
        json.put(("u00" + HexFormat.of().toHexDigits(utf8[at])).getBytes(UTF_8));
      }
      done = at + 1;
    }
    json.put(utf8, done, utf8.length - done).put((byte) '"');
    return json.hasRemaining() ? Arrays.copyOf(json.array(), json.position()) : json.array();
  }

  private static int nextEscaped(byte[] utf8, int from) {
    for (int i = from; i < utf8.length; i++) {
      if ((utf8[i] & 0xE0) == 0 || utf8[i] == '"' || utf8[i] == '\\') {
        return i;
      }
    }
    return utf8.length;
  }

  /** Reads what {@link #quote} writes, and throws for anything else. */
  private static String unquote(byte[] json) {
    int end = json.length - 1;
    if (json[0] != '"') {
      throw new IllegalArgumentException("This is no JSON string.");
    }
    ByteBuffer utf8 = ByteBuffer.allocate(end);
    int done = 1;
    for (int at = nextEscaped(json, done); at != end; at = nextEscaped(json, done)) {
      if (json[at] != '\\') {
        throw new IllegalArgumentException("This is no JSON string.");
      }
      utf8.put(json, done, at - done);
      if (json[at + 1] == 'u') {
        utf8.put((byte) HexFormat.fromHexDigits(new String(json, at + 2, 4, UTF_8)));
        done = at + LONGEST_ESCAPE;
      } else {
        utf8.put((byte) ESCAPED.charAt(ESCAPES.indexOf(json[at + 1])));
        done = at + 2;
      }
    }
    utf8.put(json, done, end - done);
    return new String(utf8.array(), 0, utf8.position(), UTF_8);
  }
}
