package dev.unstale.bench.harness;

import java.util.Arrays;
import java.util.Collection;

/** Repeated measurements of one quantity. */
public final class Samples {
  private final double[] sorted;

  private Samples(double[] values) {
    if (values.length == 0) {
      throw new IllegalArgumentException("Nothing was measured");
    }
    sorted = values.clone();
    Arrays.sort(sorted);
  }

  /** Samples of these values. */
  public static Samples of(double... values) {
    return new Samples(values);
  }

  /** Samples of these values. */
  public static Samples of(Collection<? extends Number> values) {
    return new Samples(values.stream().mapToDouble(Number::doubleValue).toArray());
  }

  /** The middle value, or the mean of the two in the middle. */
  public double median() {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The nearest-rank percentile, from 0 (the least value) to 100 (the greatest). */
  public double percentile(double percent) {
    return sorted[Math.max(0, (int) Math.ceil(percent * sorted.length / 100) - 1)];
  }

  /** The median, and after it the range if there are several samples. */
  @Override
  public String toString() {
    String median = Report.number(median());
    return sorted.length == 1
        ? median
        : "%s (%s–%s)"
            .formatted(median, Report.number(percentile(0)), Report.number(percentile(100)));
  }
}
