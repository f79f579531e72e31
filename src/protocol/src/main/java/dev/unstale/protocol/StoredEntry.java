package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What a filling client keeps in a data key: one line of ASCII, then the encoded value. The page
 * docs/protocol.md specifies it.
 *
 * @param token 16 hex digits, unique to one fill
 * @param loadedAtMillis a time on Redis's clock no later than the start of the load
 * @param claimedAtMillis when a refresh of this entry began, or 0
 * @param tagTokens the tokens that the entry's tags had before the load, joined by commas
 */
public record StoredEntry(
    Kind kind,
    String token,
    long loadedAtMillis,
    long claimedAtMillis,
    int schema,
    String tagTokens,
    byte[] payload) {

  /** Whether the key is being loaded, holds a value, or is known to have none. */
  public enum Kind {
    LEASE,
    VALUE,
    ABSENT
  }

  private static final String MAGIC = "unstale1 ";
  private static final byte[] MAGIC_BYTES = MAGIC.getBytes(ISO_8859_1);
  private static final int TOKEN_START = MAGIC.length() + 2;
  private static final int TOKEN_END = TOKEN_START + 16;
  private static final byte[] NO_PAYLOAD = {};

  /** Stands in a key while its value is loaded. */
  public static StoredEntry lease(String token) {
    return new StoredEntry(Kind.LEASE, token, 0, 0, 0, "-", NO_PAYLOAD);
  }

  /** The outcome of a load, where no payload means that there is no value. */
  public static StoredEntry loaded(
      String token, long loadedAtMillis, int schema, String tagTokens, byte @Nullable [] payload) {
    return payload == null
        ? new StoredEntry(Kind.ABSENT, token, loadedAtMillis, 0, schema, tagTokens, NO_PAYLOAD)
        : new StoredEntry(Kind.VALUE, token, loadedAtMillis, 0, schema, tagTokens, payload);
  }

  /** This entry, marked as being refreshed by the holder of another token. */
  public StoredEntry claimed(String newToken, long atMillis) {
    return new StoredEntry(kind, newToken, loadedAtMillis, atMillis, schema, tagTokens, payload);
  }

  /** The token that the swap script sees in these bytes, which is empty if they are foreign. */
  public static String tokenOf(byte[] bytes) {
    if (bytes.length <= TOKEN_END
        || !Arrays.equals(bytes, 0, MAGIC_BYTES.length, MAGIC_BYTES, 0, MAGIC_BYTES.length)
        || "LVA".indexOf(bytes[TOKEN_START - 2]) < 0
        || bytes[TOKEN_START - 1] != ' '
        || bytes[TOKEN_END] != ' ') {
      return "";
    }
    for (int i = TOKEN_START; i < TOKEN_END; i++) {
      if ((bytes[i] < '0' || bytes[i] > '9') && (bytes[i] < 'a' || bytes[i] > 'f')) {
        return "";
      }
    }
    return new String(bytes, TOKEN_START, TOKEN_END - TOKEN_START, ISO_8859_1);
  }

  /** Reads an entry, or returns null if the bytes are anything else. */
  public static @Nullable StoredEntry parse(byte[] bytes) {
    String token = tokenOf(bytes);
    int end = TOKEN_END;
    while (!token.isEmpty() && end < bytes.length && bytes[end] != '\n') {
      end++;
    }
    if (token.isEmpty() || end == bytes.length) {
      return null;
    }
    String line = new String(bytes, 0, end, ISO_8859_1);
    int afterLoaded = line.indexOf(' ', TOKEN_END + 1);
    int afterClaimed = line.indexOf(' ', afterLoaded + 1);
    int afterSchema = line.indexOf(' ', afterClaimed + 1);
    try {
      return new StoredEntry(
          kindOf(bytes[TOKEN_START - 2]),
          token,
          Long.parseLong(line, TOKEN_END + 1, afterLoaded, 10),
          Long.parseLong(line, afterLoaded + 1, afterClaimed, 10),
          Integer.parseInt(line, afterClaimed + 1, afterSchema, 10),
          line.substring(afterSchema + 1),
          Arrays.copyOfRange(bytes, end + 1, bytes.length));
    } catch (NumberFormatException | IndexOutOfBoundsException malformed) {
      return null;
    }
  }

  /** The bytes to store. */
  public byte[] toBytes() {
    String fill = MAGIC + kind.name().charAt(0) + ' ' + token + ' ' + loadedAtMillis;
    byte[] line =
        (fill + ' ' + claimedAtMillis + ' ' + schema + ' ' + tagTokens + '\n').getBytes(ISO_8859_1);
    byte[] bytes = Arrays.copyOf(line, line.length + payload.length);
    System.arraycopy(payload, 0, bytes, line.length, payload.length);
    return bytes;
  }

  private static Kind kindOf(byte letter) {
    return switch (letter) {
      case 'L' -> Kind.LEASE;
      case 'V' -> Kind.VALUE;
      default -> Kind.ABSENT;
    };
  }
}
