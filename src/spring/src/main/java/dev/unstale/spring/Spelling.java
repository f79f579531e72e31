package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Spells one key that has parts, alike in every process, and records what those parts are. */
final class Spelling {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_FIELD_DEPTH = 6;
  private static final String PUNCTUATION = ",=[]{}";
  private static final Field PARAMETERS =
      Fields.of(SimpleKey.class).stream()
          .filter(f -> f.getName().equals("params"))
          .findAny()
          .orElseThrow();

  private final StringBuilder parts = new StringBuilder();
  private boolean ambiguous;

  static String scalar(Object value) {
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  /** On its own, a collection or array has no brackets and no spaces. */
  String whole(Object key) {
    if (!(key instanceof Collection) && !key.getClass().isArray()) {
      return spell(key, 0);
    }
    List<String> elements = elements(key, 0);
    ambiguous |= elements.size() < 2;
    return String.join(",", elements);
  }

  /** Differs for any two keys whose parts differ. */
  CharSequence parts() {
    return parts;
  }

  boolean isAmbiguous() {
    return ambiguous;
  }

  private String spell(@Nullable Object part, int depth) {
    if (part == null) {
      parts.append('-');
      return "null";
    }
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("A cache key must not nest more than 16 deep.");
    }
    if (Fields.isScalar(part.getClass())) {
      return leaf(scalar(part));
    }
    if (part instanceof SimpleKey) {
      return part.getClass().getSimpleName() + " " + spell(Fields.read(PARAMETERS, part), depth);
    }
    if (part instanceof Collection || part.getClass().isArray()) {
      return "[" + String.join(", ", elements(part, depth)) + "]";
    }
    if (part instanceof Map<?, ?> map) {
      return "{" + String.join(", ", elements(map.entrySet(), depth)) + "}";
    }
    if (part instanceof Map.Entry<?, ?> entry) {
      return spell(entry.getKey(), depth + 1) + "=" + spell(entry.getValue(), depth + 1);
    }
    return object(part, depth);
  }

  private String object(Object part, int depth) {
    Class<?> type = part.getClass();
    if (type == Date.class) {
      // Its own text drops the milliseconds and depends on the time zone.
      return leaf(((Date) part).toInstant().toString());
    }
    Method toString = requireNonNull(ReflectionUtils.findMethod(type, "toString"));
    boolean hasText = toString.getDeclaringClass() != Object.class;
    if (!hasText && !isValueObject(type)) {
      throw new IllegalArgumentException(
          """
          A cache key holds a %s, whose text differs for each instance, so no eviction could name \
          it. Give it a toString, or set the annotation's key."""
              .formatted(type.getName()));
    }
    if (!hasText || (type.isRecord() && Modifier.isFinal(toString.getModifiers()))) {
      // The text that the compiler gives a record, but with its sets in order.
      StringJoiner text = new StringJoiner(", ", type.getSimpleName() + "[", "]");
      parts.append(type.getName());
      for (Field field : Fields.of(type)) {
        text.add(field.getName() + "=" + spell(Fields.read(field, part), depth + 1));
      }
      return text.toString();
    }
    ambiguous |= !Fields.isOfJdk(type);
    recordFields(part, 0);
    return leaf(part.toString());
  }

  /** Whether all of its fields are sure to count towards equality, as an entity's do not. */
  private static boolean isValueObject(Class<?> type) {
    return type.getName().equals("org.springframework.data.domain.Unpaged")
        || MergedAnnotations.from(type).isPresent("jakarta.persistence.Embeddable");
  }

  /** A set's or map's own order may differ between processes, so theirs is that of the text. */
  private List<String> elements(Object container, int depth) {
    Collection<?> elements =
        container instanceof Collection<?> collection
            ? collection
            : Arrays.asList(ObjectUtils.toObjectArray(container));
    if (elements instanceof Set && !(elements instanceof SortedSet)) {
      elements =
          elements.stream()
              .sorted(Comparator.comparing(element -> new Spelling().spell(element, depth + 1)))
              .toList();
    }
    parts.append('[');
    List<String> texts = new ArrayList<>(elements.size());
    for (Object element : elements) {
      texts.add(spell(element, depth + 1));
    }
    parts.append(']');
    return texts;
  }

  /** A toString may leave out what tells two keys apart. */
  private void recordFields(@Nullable Object value, int depth) {
    if (value == null || Fields.isScalar(value.getClass())) {
      parts.append(value == null ? '-' : '+');
      leaf(value == null ? "" : scalar(value));
    } else if (depth < MAX_FIELD_DEPTH && !PersistenceContexts.isStandIn(value)) {
      parts.append('(');
      if (value instanceof Set<?> set) {
        set.stream().map(element -> fieldsOf(element, depth + 1)).sorted().forEach(parts::append);
      } else {
        contents(value).forEach(part -> recordFields(part, depth + 1));
      }
      parts.append(')');
    }
  }

  private static String fieldsOf(@Nullable Object value, int depth) {
    Spelling spelling = new Spelling();
    spelling.recordFields(value, depth);
    return spelling.parts.toString();
  }

  @SuppressWarnings("JavaUtilDate") // Its text drops the milliseconds.
  private static Collection<?> contents(Object value) {
    if (value instanceof Collection<?> elements) {
      return elements;
    }
    if (value instanceof Map<?, ?> map) {
      return List.of(map.entrySet());
    }
    if (value instanceof Map.Entry<?, ?> entry) {
      return Arrays.asList(entry.getKey(), entry.getValue());
    }
    if (value.getClass().isArray()) {
      return Arrays.asList(ObjectUtils.toObjectArray(value));
    }
    if (Fields.isOfJdk(value.getClass())) {
      return List.of(value instanceof Date date ? Long.valueOf(date.getTime()) : value.toString());
    }
    return Fields.of(value.getClass()).stream().map(field -> Fields.read(field, value)).toList();
  }

  private String leaf(String text) {
    parts.append(text.length()).append(':').append(text);
    ambiguous |= text.isEmpty() || text.equals("null");
    for (int i = 0; !ambiguous && i < PUNCTUATION.length(); i++) {
      ambiguous = text.indexOf(PUNCTUATION.charAt(i)) >= 0;
    }
    return text;
  }
}
