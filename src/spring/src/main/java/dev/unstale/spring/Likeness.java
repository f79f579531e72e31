package dev.unstale.spring;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a value survived JSON. A subclass, a field declared as {@code Object} or a sorted
 * collection may decode without an error and yet as something else, and {@code equals} cannot be
 * asked: many classes have none, and an entity's looks at its id alone.
 */
final class Likeness {
  private static final int MAX_DEPTH = 100;

  private Likeness() {}

  /**
   * Whether a value can be walked at all: it has no cycle, and nothing that is yet to be loaded.
   */
  static boolean isTree(Object value) {
    return isCopy(value, value);
  }

  static boolean isCopy(Object value, @Nullable Object copy) {
    return alike(value, copy, 0);
  }

  @SuppressWarnings("ReferenceEquality") // A record's own equals may leave something out.
  private static boolean alike(@Nullable Object value, @Nullable Object copy, int depth) {
    if (value == null || copy == null) {
      return value == null && copy == null;
    }
    if (Fields.isImmutable(value.getClass()) && (value == copy || !value.getClass().isRecord())) {
      return Objects.equals(value, copy);
    }
    if (depth > MAX_DEPTH || PersistenceContexts.isStandIn(value)) {
      return false;
    }
    if (value instanceof Collection || value instanceof Map || value instanceof Object[]) {
      return containersAlike(value, copy, depth + 1);
    }
    if (Fields.isOfJdk(value.getClass())) {
      return Objects.deepEquals(copy, value);
    }
    return value.getClass() == copy.getClass() && fieldsAlike(value, copy, depth + 1);
  }

  private static boolean fieldsAlike(Object value, Object copy, int depth) {
    for (Field field : Fields.of(value.getClass())) {
      if (!alike(Fields.read(field, value), Fields.read(field, copy), depth)) {
        return false;
      }
    }
    return true;
  }

  /** A collection's own fields are not written, so a cycle in them, as in Hibernate's, is none. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean containersAlike(Object value, Object copy, int depth) {
    if (value instanceof Map<?, ?> map) {
      return copy instanceof Map<?, ?> other && mapsAlike(map, other, depth);
    }
    if (value instanceof Object[] array) {
      return copy instanceof Object[] other
          && inOrder(Arrays.asList(array), Arrays.asList(other), depth);
    }
    return copy instanceof Collection<?> other
        && (value instanceof Set) == (copy instanceof Set)
        && inOrder(ordered((Collection<?>) value, other), other, depth)
        && (value.getClass() != copy.getClass()
            || value == copy
            || fieldsAlike(value, copy, depth));
  }

  private static boolean mapsAlike(Map<?, ?> map, Map<?, ?> copy, int depth) {
    Collection<?> keys = copy.getClass() == HashMap.class ? copy.keySet() : map.keySet();
    return map.size() == copy.size()
        && inOrder(keys, copy.keySet(), depth)
        && keys.stream().allMatch(map::containsKey)
        && inOrder(keys.stream().map(map::get).toList(), copy.values(), depth);
  }

  /** A HashSet has no order to keep, so its elements are lined up as the copy has them. */
  private static Collection<?> ordered(Collection<?> elements, Collection<?> copy) {
    if (copy.getClass() != HashSet.class || elements.size() != copy.size()) {
      return elements;
    }
    Map<Object, Object> originals = new HashMap<>();
    elements.forEach(element -> originals.put(element, element));
    return copy.stream().map(originals::get).toList();
  }

  private static boolean inOrder(Collection<?> elements, Collection<?> copies, int depth) {
    if (elements.size() != copies.size()) {
      return false;
    }
    Iterator<?> copy = copies.iterator();
    for (Object element : elements) {
      if (!alike(element, copy.next(), depth)) {
        return false;
      }
    }
    return true;
  }
}
