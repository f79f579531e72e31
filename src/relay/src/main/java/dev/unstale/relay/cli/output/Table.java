package dev.unstale.relay.cli.output;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Text in aligned columns. Every cell is made safe. */
public final class Table {

  private final List<List<String>> rows = new ArrayList<>();
  private final List<String> headings;

  /** A heading that starts with {@code >} aligns its column right. Without any, there is none. */
  public Table(String... headings) {
    this.headings = List.of(headings);
    if (headings.length > 0) {
      rows.add(Arrays.stream(headings).map(heading -> heading.replace(">", "")).toList());
    }
  }

  /** Adds a row. */
  public Table row(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> Text.safe(cell.toString())).toList());
    return this;
  }

  boolean hasHeadings() {
    return !headings.isEmpty();
  }

  List<String> lines() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] = Math.max(widths[column], Text.width(row.get(column)));
      }
    }
    return rows.stream().map(row -> line(row, widths)).toList();
  }

  private String line(List<String> row, int[] widths) {
    List<String> cells = new ArrayList<>();
    for (int column = 0; column < row.size(); column++) {
      String cell = row.get(column);
      String padding = " ".repeat(widths[column] - Text.width(cell));
      boolean right = column < headings.size() && headings.get(column).startsWith(">");
      cells.add(right ? padding + cell : cell + padding);
    }
    return String.join("  ", cells).stripTrailing();
  }
}
