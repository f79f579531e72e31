package dev.unstale.relay.model;

import java.util.List;

/**
 * One bounded read of a window.
 *
 * @param keys plain evictions, which need no more than their key
 * @param rows all other rows
 * @param ageMicros how long before the read the oldest row was inserted
 */
public record Page(List<String> keys, List<Row> rows, long ageMicros, Cursor rest) {
  public static final Page EMPTY = new Page(List.of(), List.of(), 0, Cursor.END);

  public boolean isEmpty() {
    return keys.isEmpty() && rows.isEmpty();
  }

  public boolean isLast() {
    return rest.isAtEnd();
  }
}
