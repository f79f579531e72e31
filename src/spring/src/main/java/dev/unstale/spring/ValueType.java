package dev.unstale.spring;

import com.google.gson.reflect.TypeToken;
import dev.unstale.client.Codec;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A declared type, and the JSON of its values. Nothing in Redis has a say in what is built. */
final class ValueType {
  private static final int MAX_NESTING = 8;
  private static final int DIGEST_CHARS = 16;

  /**
   * Stands for the type's name and fields, so another type's JSON is never taken for this one's.
   */
  final String digest;

  /** Whether callers can share one instance. */
  final boolean immutable;

  private final @Nullable Codec<Object> codec;
  private final boolean trusted;

  @SuppressWarnings("unchecked") // It is only given values of the type that it was made for.
  ValueType(ResolvableType declared, ValueCodecs codecs) {
    Type type = reify(declared, 0);
    StringBuilder form = new StringBuilder();
    describe(ResolvableType.forType(type), form, new HashSet<>());
    this.digest = Digests.hex(form, DIGEST_CHARS);
    this.immutable = isImmutable(declared, 0);
    Codec<?> own = codecs.codecFor(type);
    this.trusted = own != null;
    this.codec = (Codec<Object>) (own != null ? own : json(type));
  }

  /** Null unless the value will come back as it is. */
  byte @Nullable [] encode(Object value) {
    try {
      if (codec == null || (!trusted && !Likeness.isTree(value))) {
        return null;
      }
      byte[] json = codec.encode(value);
      return trusted || Likeness.isCopy(value, codec.decode(json)) ? json : null;
    } catch (RuntimeException countedByCaller) {
      return null;
    }
  }

  /** Null if this is no value of the type. */
  @Nullable Object decode(byte[] json) {
    try {
      return codec == null ? null : codec.decode(json);
    } catch (RuntimeException countedByCaller) {
      return null;
    }
  }

  private static @Nullable Codec<?> json(Type type) {
    try {
      return Codec.json(TypeToken.get(type));
    } catch (RuntimeException hasNoJsonForm) {
      return null;
    }
  }

  /** The type with its variables and wildcards replaced by what they stand for. */
  private static Type reify(ResolvableType type, int depth) {
    if (type.isArray()) {
      ResolvableType component = type.getComponentType();
      return component.toClass().isPrimitive()
          ? type.toClass()
          : TypeToken.getArray(reify(component, depth + 1)).getType();
    }
    Class<?> raw = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    if (!type.hasGenerics() || depth > MAX_NESTING) {
      return raw;
    }
    Type[] arguments =
        Arrays.stream(type.getGenerics()).map(each -> reify(each, depth + 1)).toArray(Type[]::new);
    try {
      return TypeToken.getParameterized(raw, arguments).getType();
    } catch (IllegalArgumentException outOfBounds) {
      return raw;
    }
  }

  private static void describe(ResolvableType type, StringBuilder form, Set<Class<?>> seen) {
    form.append(type).append('(');
    Class<?> raw = type.toClass();
    if (type.isArray()) {
      describe(type.getComponentType(), form, seen);
    } else if (type.getType() instanceof ParameterizedType) {
      Arrays.stream(type.getGenerics()).forEach(argument -> describe(argument, form, seen));
    }
    if (seen.add(raw)) {
      for (Field field : Fields.of(raw)) {
        form.append(field.getName()).append(':');
        describe(ResolvableType.forField(field), form, seen);
      }
    }
    form.append(')');
  }

  private static boolean isImmutable(ResolvableType type, int depth) {
    Class<?> raw = type.toClass();
    return Fields.isScalar(raw)
        || (raw.isRecord()
            && depth < MAX_NESTING
            && Fields.of(raw).stream()
                .allMatch(field -> isImmutable(ResolvableType.forField(field, type), depth + 1)));
  }
}
