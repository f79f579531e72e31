package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import java.util.List;
import java.util.Map;

/**
 * What {@code evict} reports.
 *
 * @param kind key, prefix or tag
 * @param refused the error for each of the first keys that could not be evicted
 * @param findings signs that a direct eviction was aimed at the wrong place
 */
record EvictReport(
    String kind, int count, Outcome outcome, Map<String, String> refused, List<Finding> findings) {

  enum Outcome {
    QUEUED,
    EVICTED,
    EVICTED_DIRECTLY,
    TIMED_OUT
  }

  boolean succeeded() {
    return outcome != Outcome.TIMED_OUT && refused.isEmpty();
  }

  void render(Page page, Hints hints) {
    String what = Units.count(count, kind).replace("prefixs", "prefixes");
    String evicted = refused.isEmpty() ? "Evicted " + what : "Evicted all but the keys below";
    page.line(
        switch (outcome) {
          case QUEUED -> "Queued " + what + " for eviction.";
          case EVICTED -> evicted + ".";
          case EVICTED_DIRECTLY ->
              evicted + " straight from Redis, and told every L1 to empty itself.";
          case TIMED_OUT ->
              "Queued %s, which the relay has not evicted yet. See why: %s"
                  .formatted(what, hints.command("status"));
        });
    if (outcome == Outcome.EVICTED_DIRECTLY) {
      page.line("A Redis failover could undo this, so repeat it without --direct when you can.");
    }
    findings.forEach(finding -> finding.render(page));
    if (!refused.isEmpty()) {
      Table table = new Table("REFUSED KEY", "ERROR");
      refused.forEach((key, error) -> table.row(Text.key(key), error));
      page.gap().table(table).gap().line("Check the ACL and settings: " + hints.command("doctor"));
    }
  }
}
