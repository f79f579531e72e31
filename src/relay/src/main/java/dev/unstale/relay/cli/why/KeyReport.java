package dev.unstale.relay.cli.why;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Table;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.postgres.operator.Failure;
import dev.unstale.relay.postgres.operator.KeyHistory;
import dev.unstale.relay.postgres.operator.KeyHistory.Change;
import dev.unstale.relay.redis.operator.CachedKey;
import dev.unstale.relay.redis.operator.NearMisses;
import dev.unstale.relay.redis.operator.NearMisses.Search;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What {@code why} reports.
 *
 * @param outbox null if PostgreSQL could not be asked
 * @param redis null if Redis could not be asked
 */
public record KeyReport(
    String key,
    String target,
    @Nullable History outbox,
    @Nullable CachedKey redis,
    @Nullable Search nearMisses,
    List<Finding> findings) {

  /**
   * What PostgreSQL knows of the key.
   *
   * @param rows the newest that evict or put it
   * @param otherSpellings keys that rows name, and that may have been meant for this one
   * @param complete whether every retained row was searched
   */
  public record History(
      Instant time,
      List<Change> rows,
      List<Failure> retries,
      List<Failure> deadLetters,
      List<String> otherSpellings,
      boolean complete) {}

  /** The evidence comes first, then what follows from it. */
  public void render(Page page) {
    page.heading(Text.key(key) + " on target " + target);
    if (redis != null) {
      page.heading("Redis").line("  " + Text.key(redis.key()) + " " + describe(redis));
      if (redis.fenceVersion() != null) {
        page.line("  Its fence refuses puts below version " + redis.fenceVersion() + ".");
      }
    }
    if (nearMisses != null) {
      render(page, nearMisses);
    }
    if (outbox != null) {
      render(page, outbox);
    }
    page.gap();
    findings.forEach(finding -> finding.render(page));
  }

  private static String describe(CachedKey cached) {
    if (cached.type() == null) {
      return "is absent.";
    }
    String content =
        cached.bytes() == null
            ? "a " + cached.type()
            : "a string of " + Units.bytes(cached.bytes());
    if (cached.clientEntry() != null) {
      content =
          switch (cached.clientEntry()) {
            case LEASE -> "the lease of a Java client that is loading it";
            case ABSENT -> "a Java client's note that there is no such row";
            case VALUE -> content + ", filled by a Java client";
          };
    }
    String expiry =
        cached.ttl() == null ? "never expires" : "expires in " + Units.duration(cached.ttl());
    return "holds " + content + ", and " + expiry + ".";
  }

  private static void render(Page page, Search search) {
    if (!search.found().isEmpty()) {
      Table table = new Table("SIMILAR KEY", ">DATABASE");
      search.found().forEach(miss -> table.row(Text.key(miss.key()), miss.database()));
      page.gap().table(table);
    }
    if (!search.complete()) {
      page.line(
          "  The search for similar keys was partial: it scans at most %s keys."
              .formatted(Units.number(NearMisses.MAX_SCANNED_KEYS)));
    }
  }

  private static void render(Page page, History history) {
    page.heading("Outbox");
    if (history.rows().isEmpty()) {
      page.line(history.complete() ? "  No retained row names this key." : "  No row was found.");
    } else {
      Table table = new Table(">ID", ">WRITTEN", "OP", "KEY", ">VERSION", "STATE");
      for (Change row : history.rows()) {
        table.row(
            row.id(),
            Units.ago(Duration.between(row.createdAt(), history.time())),
            row.op().sqlName(),
            Text.key(row.cacheKey()),
            Objects.toString(row.version(), "-"),
            row.applied() ? "relayed" : "pending");
      }
      page.table(table);
    }
    if (!history.complete()) {
      page.line(
          "  The search was partial: it reads at most the newest %s rows."
              .formatted(Units.number(KeyHistory.MAX_SEARCHED_ROWS)));
    }
  }
}
