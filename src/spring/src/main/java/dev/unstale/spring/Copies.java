package dev.unstale.spring;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.objenesis.instantiator.ObjectInstantiator;
import org.springframework.util.ReflectionUtils;

/**
 * Copies what JSON has built, many times faster than decoding it again. Immutable parts are shared.
 */
final class Copies {
  private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

  /** What a record's constructor makes of its lists and sets, to keep them from changing. */
  private static final Set<Class<?>> UNMODIFIABLE =
      Set.of(
          List.of().getClass(), List.of(0).getClass(), Set.of().getClass(), Set.of(0).getClass());

  private static final ClassValue<UnaryOperator<Object>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected UnaryOperator<Object> computeValue(Class<?> type) {
          return copier(type);
        }
      };

  private Copies() {}

  /** Throws if the value holds something that only its codec can build. */
  static @Nullable Object of(@Nullable Object value) {
    return value == null ? null : BY_CLASS.get(value.getClass()).apply(value);
  }

  @SuppressWarnings("JavaUtilDate") // Entities still have them.
  private static UnaryOperator<Object> copier(Class<?> type) {
    if (Fields.isImmutable(type)) {
      return value -> value;
    }
    if (type.isArray()) {
      return Copies::array;
    }
    if (type == ArrayList.class) {
      return value -> elements(value, new ArrayList<>(((List<?>) value).size()));
    }
    if (type == LinkedHashSet.class) {
      return value -> elements(value, new LinkedHashSet<>());
    }
    if (type == LinkedHashMap.class || isGsons(type)) {
      return Copies::map;
    }
    if (UNMODIFIABLE.contains(type)) {
      return Copies::unmodifiable;
    }
    if (Date.class.isAssignableFrom(type)) {
      return value -> ((Date) value).clone();
    }
    if (type.isRecord()) {
      return recordCopier(type);
    }
    if (Fields.areWholeState(type)) {
      return objectCopier(type);
    }
    return value -> {
      throw new UnsupportedOperationException(type.getName());
    };
  }

  /** Gson builds a map of its own for a plain {@code Map}, which keeps its order too. */
  private static boolean isGsons(Class<?> type) {
    return Map.class.isAssignableFrom(type)
        && type.getName().startsWith("com.google.gson.internal.");
  }

  private static Object array(Object value) {
    int length = Array.getLength(value);
    Object copy = Array.newInstance(value.getClass().getComponentType(), length);
    System.arraycopy(value, 0, copy, 0, length);
    if (copy instanceof Object[] elements) {
      Arrays.setAll(elements, i -> of(elements[i]));
    }
    return copy;
  }

  private static Object elements(Object value, Collection<@Nullable Object> copy) {
    for (Object element : (Collection<?>) value) {
      copy.add(of(element));
    }
    return copy;
  }

  private static Object unmodifiable(Object value) {
    Stream<?> copies = ((Collection<?>) value).stream().map(Copies::of);
    return value instanceof Set ? copies.collect(Collectors.toUnmodifiableSet()) : copies.toList();
  }

  private static Object map(Object value) {
    Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
    ((Map<?, ?>) value).forEach((key, element) -> copy.put(of(key), of(element)));
    return copy;
  }

  private static UnaryOperator<Object> recordCopier(Class<?> type) {
    List<Field> fields =
        Arrays.stream(type.getRecordComponents())
            .flatMap(
                part -> Fields.of(type).stream().filter(f -> f.getName().equals(part.getName())))
            .toList();
    try {
      Constructor<?> canonical =
          ReflectionUtils.accessibleConstructor(
              type, fields.stream().map(Field::getType).toArray(Class<?>[]::new));
      return value -> newRecord(canonical, fields, value);
    } catch (NoSuchMethodException e) {
      throw new UnsupportedOperationException(e);
    }
  }

  private static Object newRecord(Constructor<?> canonical, List<Field> fields, Object original) {
    @Nullable Object[] components = new Object[fields.size()];
    for (int i = 0; i < components.length; i++) {
      components[i] = of(Fields.read(fields.get(i), original));
    }
    try {
      return canonical.newInstance(components);
    } catch (ReflectiveOperationException e) {
      throw new UnsupportedOperationException(e);
    }
  }

  private static UnaryOperator<Object> objectCopier(Class<?> type) {
    List<Field> fields = Fields.of(type);
    ObjectInstantiator<?> blanks = OBJENESIS.getInstantiatorOf(type);
    return value -> {
      Object copy = blanks.newInstance();
      for (Field field : fields) {
        ReflectionUtils.setField(field, copy, of(Fields.read(field, value)));
      }
      return copy;
    };
  }
}
