package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Spells one key that has parts, alike in every process, and records what those parts are. */
final class Spelling {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_FIELD_DEPTH = 3;
  private static final Pattern PUNCTUATED = Pattern.compile("[,=\\[\\]{}]|^null$|^$");

  private final StringBuilder parts = new StringBuilder();
  private boolean ambiguous;

  static String scalar(Object value) {
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  /** On its own, a collection or array has no brackets and no spaces. */
  String whole(Object key) {
    return key instanceof Collection || key.getClass().isArray()
        ? String.join(",", elements(key, 0))
        : spell(key, 0);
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
    if (part instanceof SimpleKey) {
      Field parameters = requireNonNull(ReflectionUtils.findField(type, "params"));
      ReflectionUtils.makeAccessible(parameters);
      return type.getSimpleName() + " " + spell(Fields.read(parameters, part), depth);
    }
    if (type == Date.class) {
      // Its own text drops the milliseconds and depends on the time zone.
      return leaf(((Date) part).toInstant().toString());
    }
    Method toString = requireNonNull(ReflectionUtils.findMethod(type, "toString"));
    if (toString.getDeclaringClass() == Object.class) {
      throw new IllegalArgumentException(
          """
          A cache key holds a %s, whose text differs for each instance, so no eviction could name \
          it. Give it a toString, or set the annotation's key."""
              .formatted(type.getName()));
    }
    if (type.isRecord() && Modifier.isFinal(toString.getModifiers())) {
      // The text that the compiler gives it, but with its sets in order.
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
    List<String> texts = elements.stream().map(element -> spell(element, depth + 1)).toList();
    parts.append(']');
    return texts;
  }

  /** A toString may leave out what tells two keys apart. */
  private void recordFields(@Nullable Object value, int depth) {
    if (value == null || Fields.isScalar(value.getClass())) {
      leaf(value == null ? "" : scalar(value));
    } else if (depth < MAX_FIELD_DEPTH && !PersistenceContexts.isStandIn(value)) {
      if (value instanceof List<?> list) {
        list.forEach(element -> recordFields(element, depth + 1));
      }
      Fields.of(value.getClass())
          .forEach(field -> recordFields(Fields.read(field, value), depth + 1));
    }
  }

  private String leaf(String text) {
    parts.append(text.length()).append(':').append(text);
    ambiguous |= PUNCTUATED.matcher(text).find();
    return text;
  }
}
