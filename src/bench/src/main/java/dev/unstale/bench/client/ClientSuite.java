package dev.unstale.bench.client;

import dev.unstale.bench.harness.Suite;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The reader's side. */
@Command(
    name = "client",
    description =
        "The Java client beside Caffeine, Jedis, Spring Data Redis, JetCache and Redisson.",
    footer = "Measures: l1-hit, l2-hit, miss, crowd, propagation, races, outage.",
    defaultValueProvider = ClientSuite.OneRun.class)
public final class ClientSuite extends Suite {

  /** A round takes 28 JMH forks, so more than one must be asked for. */
  static final class OneRun implements IDefaultValueProvider {
    @Override
    public @Nullable String defaultValue(ArgSpec argument) {
      return argument instanceof OptionSpec option && option.longestName().equals("--runs")
          ? "1"
          : null;
    }
  }

  @Override
  protected Map<String, Measure> measures() {
    Map<String, Measure> measures = new LinkedHashMap<>();
    measures.put("l1-hit", Speed::l1Hit);
    measures.put("l2-hit", Speed::l2Hit);
    measures.put("miss", Speed::missAndFill);
    measures.put("crowd", Speed::crowd);
    measures.put("propagation", Propagation::measure);
    measures.put("races", Races::measure);
    measures.put("outage", Outage::measure);
    return measures;
  }
}
