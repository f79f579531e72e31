package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.reflect.TypeToken;
import java.util.function.Function;

/**
 * Turns values into the bytes that Redis holds, and back. A value that fails to decode is a miss,
 * and one that fails to encode stays out of Redis; both count in {@link CacheStats#codecErrors}.
 */
public interface Codec<V> {

  /** The bytes of a value. */
  byte[] encode(V value);

  /** The value that these bytes stand for. Throws if there is none. */
  V decode(byte[] bytes);

  /** Text in UTF-8. */
  static Codec<String> utf8() {
    return of(text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));
  }

  /** Bytes as they are. Readers share one array, and must not change it. */
  static Codec<byte[]> bytes() {
    return of(bytes -> bytes, bytes -> bytes);
  }

  /** JSON for a record or plain class, whose fields may be of {@code java.time} types. */
  static <V> Codec<V> json(Class<V> type) {
    return json(TypeToken.get(type));
  }

  /** JSON for a generic type, as in {@code Codec.json(new TypeToken<List<Product>>() {})}. */
  static <V> Codec<V> json(TypeToken<V> type) {
    Json.check(type);
    return of(
        value -> Json.write(value, type).getBytes(UTF_8),
        bytes -> Json.read(new String(bytes, UTF_8), type));
  }

  /** A codec made of two functions. */
  static <V> Codec<V> of(Function<V, byte[]> encoder, Function<byte[], V> decoder) {
    return new Codec<>() {
      @Override
      public byte[] encode(V value) {
        return encoder.apply(value);
      }

      @Override
      public V decode(byte[] bytes) {
        return decoder.apply(bytes);
      }
    };
  }
}
