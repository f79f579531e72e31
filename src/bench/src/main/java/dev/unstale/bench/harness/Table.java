package dev.unstale.bench.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A Markdown table. A {@code Double} cell is rounded, and any other prints as itself. */
public final class Table {
  private final List<String> lines = new ArrayList<>();

  /** A table with these column headings. */
  public Table(String... headings) {
    row((Object[]) headings);
    lines.add("|" + "---|".repeat(headings.length));
  }

  /** A row for each contender and a column for each figure; what was not measured is blank. */
  public static <C> Table of(
      String corner, List<C> contenders, Results<C> results, String... figures) {
    List<String> headings = new ArrayList<>(List.of(corner));
    headings.addAll(List.of(figures));
    Table table = new Table(headings.toArray(String[]::new));
    for (C contender : contenders) {
      List<Object> cells = new ArrayList<>(List.of(contender));
      for (String figure : figures) {
        cells.add(results.has(contender, figure) ? results.of(contender, figure) : "");
      }
      table.row(cells.toArray());
    }
    return table;
  }

  /** Adds a row. */
  public Table row(Object... cells) {
    lines.add(
        Arrays.stream(cells)
            .map(cell -> cell instanceof Double value ? Report.number(value) : cell.toString())
            .collect(Collectors.joining(" | ", "| ", " |")));
    return this;
  }

  /** Adds the table to the report. */
  public void print() {
    Report.paragraph(toString());
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }
}
