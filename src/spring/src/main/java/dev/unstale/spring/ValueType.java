package dev.unstale.spring;

import com.google.gson.reflect.TypeToken;
import dev.unstale.client.Codec;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** A declared type, and the JSON of its values. Nothing in Redis has a say in what is built. */
final class ValueType {
  private static final int MAX_NESTING = 8;
  private static final int DIGEST_CHARS = 16;

  private static final Map<Type, Codec<?>> EXACT =
      Map.of(String.class, JsonText.TEXT, byte[].class, JsonText.BYTES);

  /** By name, since Spring Data may not be there. */
  private static final Set<String> PAGED =
      Set.of(
          "org.springframework.data.domain.Page",
          "org.springframework.data.domain.PageImpl",
          "org.springframework.data.domain.Slice");

  /**
   * Stands for the type's name and fields, so another type's JSON is never taken for this one's.
   */
  final String digest;

  private final @Nullable Codec<Object> codec;

  /** Whether the codec is known to restore what it accepts. */
  private final boolean trusted;

  /** Whether its values are pages or slices, which are stored as {@link Pages.Stored}. */
  private final boolean paged;

  private final boolean immutable;

  /** False once a value has been met that only decoding can copy. */
  private volatile boolean copyable;

  @SuppressWarnings("unchecked") // It is only given values of the type that it was made for.
  ValueType(ResolvableType declared, ValueCodecs codecs) {
    Type type = reify(declared, 0);
    StringBuilder form = new StringBuilder();
    describe(ResolvableType.forType(type), form, new HashSet<>());
    this.digest = Digests.hex(form, DIGEST_CHARS);
    Codec<?> own = codecs.codecFor(type);
    if (own == null) {
      own = EXACT.get(type);
    }
    this.trusted = own != null;
    this.paged = !trusted && PAGED.contains(declared.toClass().getName());
    this.immutable = Fields.isImmutable(declared.toClass());
    this.copyable = immutable || !trusted || type == byte[].class;
    this.codec = (Codec<Object>) (own != null ? own : json(storedAs(declared)));
  }

  /** Null unless the value will come back as it is. */
  @Nullable Entry pack(Key key, Object value) {
    try {
      Object stored = paged ? Pages.store(value) : value;
      if (codec == null || stored == null || (!trusted && !Likeness.isTree(stored))) {
        return null;
      }
      byte[] json = codec.encode(stored);
      if (trusted) {
        return new Entry(digest, key.digest(), json, immutable ? value : null);
      }
      Object decoded = codec.decode(json);
      return Likeness.isCopy(stored, decoded)
          ? new Entry(digest, key.digest(), json, copyable ? decoded : null)
          : null;
    } catch (RuntimeException countedByCaller) {
      return null;
    }
  }

  boolean isCopyable() {
    return copyable;
  }

  /** A decoded value that shares nothing changeable with this one. */
  @Nullable Object copy(@Nullable Object decoded, byte[] json) {
    try {
      return immutable ? decoded : Copies.of(decoded);
    } catch (RuntimeException e) {
      copyable = false;
      return decode(json);
    }
  }

  /** What a caller gets for a decoded value. */
  @Nullable Object restore(@Nullable Object decoded) {
    return paged && decoded != null ? Pages.restore(decoded) : decoded;
  }

  /** Null if this is no value of the type. */
  @Nullable Object decode(byte[] json) {
    try {
      return codec == null ? null : codec.decode(json);
    } catch (RuntimeException countedByCaller) {
      return null;
    }
  }

  private Type storedAs(ResolvableType declared) {
    Class<?> container = paged ? Pages.Stored.class : List.class;
    return paged || declared.toClass() == Iterable.class
        ? TypeToken.getParameterized(container, reify(declared.getGeneric(), 1)).getType()
        : reify(declared, 0);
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
    if (raw.isEnum()) {
      // JSON would turn a constant that only a later release knows into null.
      Arrays.stream(raw.getEnumConstants())
          .forEach(each -> form.append(Spelling.scalar(each)).append(','));
    } else if (seen.add(raw)) {
      for (Field field : Fields.of(raw)) {
        form.append(field.getName()).append(':');
        describe(ResolvableType.forField(field), form, seen);
      }
    }
    form.append(')');
  }
}
