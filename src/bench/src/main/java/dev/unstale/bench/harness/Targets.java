package dev.unstale.bench.harness;

/** A table of measured figures beside their targets. */
public final class Targets {
  private final Table table = new Table("Target", "Measured", "Wanted", "Met");

  /** Adds a figure that should reach the target. */
  public Targets atLeast(String what, double measured, double target) {
    return row(what, measured, "≥ " + Report.number(target), measured >= target);
  }

  /** Adds a figure that should not pass the target. */
  public Targets atMost(String what, double measured, double target) {
    return row(what, measured, "≤ " + Report.number(target), measured <= target);
  }

  /** Adds the table to the report. */
  public void print() {
    table.print();
  }

  private Targets row(String what, double measured, String wanted, boolean met) {
    table.row(what, measured, wanted, met ? "yes" : "**no**");
    return this;
  }
}
