package dev.unstale.spring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.client.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A cached value as JSON, with digests of its type and key. Callers get copies of the value, so
 * that none sees what another does to its result.
 */
final class Entry {
  static final Codec<Entry> CODEC = Codec.of(Entry::toBytes, Entry::parse);

  private static final Pattern HEAD =
      Pattern.compile("\\{\"type\":\"(\\w++)\",\"key\":\"(\\w*+)\",\"value\":");
  private static final int MAX_HEAD_BYTES = 96;

  private static final int BYTES_PER_WEIGHT = 2_048;

  private final String typeDigest;
  private final String keyDigest;
  private final byte[] json;

  /** The decoded value, which no caller may change. */
  private volatile @Nullable Object original;

  Entry(String typeDigest, String keyDigest, byte[] json, @Nullable Object original) {
    this.typeDigest = typeDigest;
    this.keyDigest = keyDigest;
    this.json = json;
    this.original = original;
  }

  /** How many places in L1 it takes. */
  int weight() {
    return 1 + json.length / BYTES_PER_WEIGHT;
  }

  String typeDigest() {
    return typeDigest;
  }

  /** Null unless this is a value of that type, for that key. */
  @Nullable Object read(ValueType type, Key key) {
    if (!typeDigest.equals(type.digest) || !keyDigest.equals(key.digest())) {
      return null;
    }
    if (!type.isCopyable()) {
      return type.restore(type.decode(json));
    }
    Object decoded = original;
    if (decoded == null) {
      decoded = type.decode(json);
      original = decoded;
    }
    return type.restore(type.copy(decoded, json));
  }

  private byte[] toBytes() {
    byte[] head =
        ("{\"type\":\"" + typeDigest + "\",\"key\":\"" + keyDigest + "\",\"value\":")
            .getBytes(UTF_8);
    return ByteBuffer.allocate(head.length + json.length + 1)
        .put(head)
        .put(json)
        .put((byte) '}')
        .array();
  }

  private static Entry parse(byte[] bytes) {
    Matcher head =
        HEAD.matcher(new String(bytes, 0, Math.min(bytes.length, MAX_HEAD_BYTES), ISO_8859_1));
    if (!head.lookingAt()) {
      throw new IllegalArgumentException("The starter did not write this value.");
    }
    return new Entry(
        head.group(1),
        head.group(2),
        Arrays.copyOfRange(bytes, head.end(), bytes.length - 1),
        null);
  }
}
