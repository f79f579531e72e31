package dev.unstale.relay.cli.health;

import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.redis.operator.StoredBlooms.Fill;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One Bloom filter in {@code status}.
 *
 * @param fill null unless the filter is in use
 */
public record BloomStatus(String name, Instant builtAt, State state, @Nullable Fill fill) {

  /** Unknown when Redis was not asked, or did not answer. */
  public enum State {
    IN_USE,
    OUT_OF_USE,
    UNKNOWN
  }

  static void render(List<BloomStatus> filters, Instant now, Page page) {
    if (filters.isEmpty()) {
      return;
    }
    Table table =
        new Table("BLOOM FILTER", ">BUILT", ">ITEMS", ">FULL", ">FALSE POSITIVES", ">SIZE");
    for (BloomStatus filter : filters) {
      String built = Units.ago(Duration.between(filter.builtAt, now));
      Fill fill = filter.fill;
      if (fill == null) {
        table.row(filter.name, built, filter.state == State.UNKNOWN ? "unknown" : "out of use");
      } else {
        table.row(
            filter.name,
            built,
            Units.number(fill.items(), true),
            Math.round(100.0 * fill.items() / fill.capacity()) + "%",
            String.format(Locale.ROOT, "%.3f%%", 100 * fill.falsePositiveRate()),
            Units.bytes(fill.bytes()));
      }
    }
    page.gap().table(table);
  }
}
