package dev.unstale.relay.cli.audit;

import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Page.Tone;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import java.util.List;

/**
 * What {@code audit} reports.
 *
 * @param compared the rows whose key is cached as a string
 * @param otherTypes the rows whose key is a hash, a list or the like
 * @param staleKeys the first of the stale keys
 * @param notRechecked mismatches beyond what one run can remember
 * @param relayBehind whether the recheck had to go on without the relay having caught up
 */
public record AuditReport(
    long rows,
    long compared,
    long otherTypes,
    long stale,
    List<String> staleKeys,
    long notRechecked,
    long evicted,
    boolean relayBehind) {

  private static final int MAX_KEYS_SHOWN = 20;

  public boolean isClean() {
    return stale == 0 && notRechecked == 0;
  }

  public void render(Page page, Hints hints) {
    String among =
        "among %s cached, of %s.".formatted(Units.number(compared), Units.count(rows, "row"));
    if (stale == 0) {
      page.line(Tone.GOOD, "No stale key", among);
    } else {
      page.line(Tone.BAD, Units.count(stale, "stale key"), among).gap();
      staleKeys.stream().limit(MAX_KEYS_SHOWN).forEach(key -> page.line("  " + Text.key(key)));
      if (stale > MAX_KEYS_SHOWN) {
        page.line("  and " + Units.number(stale - MAX_KEYS_SHOWN) + " more");
      }
    }
    page.gap();
    renderCaveats(page, hints);
    if (stale > 0) {
      page.line(
          evicted > 0
              ? "Queued " + Units.count(evicted, "eviction") + "."
              : "To evict them, run this again with --evict.");
      page.line("To find the cause: " + hints.command("why " + Hints.key(staleKeys.get(0))));
    }
  }

  private void renderCaveats(Page page, Hints hints) {
    if (rows > 0 && compared == 0 && otherTypes == 0) {
      page.line(
          "Redis has none of these keys. To check how one is spelled: " + hints.command("why KEY"));
    }
    if (otherTypes > 0) {
      page.line("Skipped " + Units.count(otherTypes, "key") + " of a type other than string.");
    }
    if (stale > 1 && stale == compared) {
      page.line("Every cached key differs. Does the query spell values as the application does?");
    }
    if (notRechecked > 0) {
      page.line(
          "Another "
              + Units.count(notRechecked, "key")
              + " differed, too many to recheck in one run.");
    }
    if (relayBehind && stale > 0) {
      page.line("No relay has caught up, so evictions may be waiting: " + hints.command("status"));
    }
  }
}
