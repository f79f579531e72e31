package dev.unstale.bench.harness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The figures of every run, by contender and by name. */
public final class Results<C> {
  private final Map<C, Map<String, List<Double>>> runs = new HashMap<>();

  void add(C contender, Map<String, Double> figures) {
    Map<String, List<Double>> byName = runs.computeIfAbsent(contender, c -> new HashMap<>());
    figures.forEach(
        (name, value) -> byName.computeIfAbsent(name, n -> new ArrayList<>()).add(value));
  }

  /** Whether the contender reported this figure. */
  public boolean has(C contender, String figure) {
    return runs.getOrDefault(contender, Map.of()).containsKey(figure);
  }

  /** One figure of one contender, over all runs. */
  public Samples of(C contender, String figure) {
    List<Double> values = runs.getOrDefault(contender, Map.of()).get(figure);
    if (values == null) {
      throw new IllegalArgumentException(contender + " has no figure " + figure);
    }
    return Samples.of(values);
  }

  /** The first contender's median over the second's. */
  public double ratio(C contender, C other, String figure) {
    return of(contender, figure).median() / of(other, figure).median();
  }
}
