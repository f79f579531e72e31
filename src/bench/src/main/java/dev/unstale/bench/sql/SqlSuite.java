package dev.unstale.bench.sql;

import dev.unstale.bench.harness.Suite;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;

/** The writer's side, with no relay running. */
@Command(name = "sql", description = "What the outbox and unstale.track cost a writer.")
public final class SqlSuite extends Suite {
  @Override
  protected Map<String, Measure> measures() {
    Map<String, Measure> measures = new LinkedHashMap<>();
    measures.put("one-row", OneRow::measure);
    measures.put("many-rows", ManyRows::measure);
    return measures;
  }
}
