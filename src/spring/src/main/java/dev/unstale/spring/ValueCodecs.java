package dev.unstale.spring;

import dev.unstale.client.Codec;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * A bean of this type supplies JSON for types that the starter's own cannot restore, such as an
 * interface with several implementations. Its codecs are trusted: no value is checked against them.
 */
@FunctionalInterface
public interface ValueCodecs {

  /**
   * The codec for a method's declared type, or null for the starter's own.
   *
   * @param type without the {@code Optional} or {@code CompletableFuture} around it
   */
  @Nullable Codec<?> codecFor(Type type);
}
