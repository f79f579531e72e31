package dev.unstale.spring;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The state of the application's objects, field by field. */
final class Fields {
  private static final int MAX_NESTING = 8;
  private static final Set<Class<?>> SCALARS =
      Set.of(String.class, UUID.class, BigDecimal.class, BigInteger.class, Locale.class);

  private static final ClassValue<List<Field>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          ReflectionUtils.doWithFields(type, fields::add, Fields::isState);
          return List.copyOf(fields);
        }
      };

  private static final ClassValue<Boolean> IMMUTABLE =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isImmutable(type, 0);
        }
      };

  private Fields() {}

  /** Empty for an enum, and for a class of the JDK, whose fields are closed. */
  static List<Field> of(Class<?> type) {
    return Enum.class.isAssignableFrom(type) || isOfJdk(type) ? List.of() : BY_CLASS.get(type);
  }

  static @Nullable Object read(Field field, Object owner) {
    return ReflectionUtils.getField(field, owner);
  }

  static boolean isOfJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** Whether its values are immutable, and say all there is to them in their text. */
  static boolean isScalar(Class<?> type) {
    return SCALARS.contains(type)
        || ClassUtils.isPrimitiveOrWrapper(type)
        || Enum.class.isAssignableFrom(type)
        || (!type.isArray() && type.getPackageName().equals("java.time"));
  }

  /** Whether it is a scalar, or a record that can hold nothing else. */
  static boolean isImmutable(Class<?> type) {
    return IMMUTABLE.get(type);
  }

  /** Whether an object of this class has no state but {@link #of its fields}. */
  static boolean areWholeState(Class<?> type) {
    List<Field> all = new ArrayList<>();
    ReflectionUtils.doWithFields(type, all::add, field -> !Modifier.isStatic(field.getModifiers()));
    return !isOfJdk(type) && all.equals(of(type));
  }

  private static boolean isImmutable(Class<?> type, int depth) {
    return isScalar(type)
        || (type.isRecord()
            && depth < MAX_NESTING
            && Arrays.stream(type.getRecordComponents())
                .allMatch(component -> isImmutable(component.getType(), depth + 1)));
  }

  private static boolean isState(Field field) {
    int modifiers = field.getModifiers();
    return !Modifier.isStatic(modifiers)
        && !Modifier.isTransient(modifiers)
        && !field.isSynthetic()
        && field.trySetAccessible();
  }
}
