package dev.unstale.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.domain.Sort;

/**
 * Spring Data's pages and slices, whose interfaces JSON cannot build. Loaded only if it is there.
 */
final class Pages {

  /**
   * A page or slice in parts that JSON can restore.
   *
   * @param size zero if it is unpaged
   * @param total null for a slice
   */
  record Stored<T>(
      List<T> content,
      int number,
      int size,
      List<Order> sort,
      @Nullable Long total,
      boolean hasNext) {}

  record Order(
      Sort.Direction direction, String property, boolean ignoreCase, Sort.NullHandling nulls) {

    static Order of(Sort.Order order) {
      return new Order(
          order.getDirection(), order.getProperty(), order.isIgnoreCase(), order.getNullHandling());
    }

    Sort.Order restore() {
      return new Sort.Order(direction, property, ignoreCase, nulls);
    }
  }

  private Pages() {}

  /**
   * Null unless it would come back as it is, which one with a custom {@link Pageable} would not.
   */
  static @Nullable Object store(Object value) {
    Slice<?> slice = (Slice<?>) value;
    Pageable pageable = slice.getPageable();
    Stored<?> stored =
        new Stored<>(
            slice.getContent(),
            slice.getNumber(),
            pageable.isPaged() ? pageable.getPageSize() : 0,
            pageable.getSort().map(Order::of).toList(),
            slice instanceof Page<?> page ? Long.valueOf(page.getTotalElements()) : null,
            slice.hasNext());
    Object restored = restore(stored);
    return restored.getClass() == value.getClass() && restored.equals(value) ? stored : null;
  }

  static Object restore(Object decoded) {
    Stored<?> stored = (Stored<?>) decoded;
    Sort sort = Sort.by(stored.sort.stream().map(Order::restore).toList());
    Pageable pageable =
        stored.size == 0
            ? Pageable.unpaged(sort)
            : PageRequest.of(stored.number, stored.size, sort);
    return stored.total == null
        ? new SliceImpl<>(stored.content, pageable, stored.hasNext)
        : new PageImpl<>(stored.content, pageable, stored.total);
  }
}
