package dev.unstale.relay.cli.why;

import dev.unstale.relay.cli.output.Finding;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.cli.why.KeyReport.History;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.postgres.operator.Failure;
import dev.unstale.relay.redis.operator.CachedKey;
import dev.unstale.relay.redis.operator.NearMisses.NearMiss;
import dev.unstale.relay.redis.operator.NearMisses.Search;
import java.util.List;

/** Draws conclusions from what is known of a key, and adds them to a list of findings. */
final class Verdict {

  private static final int MAX_MISSES_EXPLAINED = 3;

  private final String key;
  private final KeySpace space;
  private final Hints hints;
  private final List<Finding> findings;

  Verdict(String key, KeySpace space, List<Finding> findings) {
    this.key = key;
    this.space = space;
    this.hints = new Hints(space.keys().target());
    this.findings = findings;
  }

  void onHistory(History history) {
    for (Failure dead : history.deadLetters()) {
      findings.add(
          Finding.fault(
              "dead_letter",
              "Its eviction is dead letter " + dead.id() + ": " + dead.error(),
              "Mend that, then: unstale dead retry " + dead.id()));
    }
    for (Failure retry : history.retries()) {
      findings.add(
          Finding.fault(
              "retry",
              "Redis has refused it "
                  + Units.count(retry.attempts(), "time")
                  + ": "
                  + retry.error(),
              "Mend that, and the next retry will evict it."));
    }
    if (history.deadLetters().isEmpty() && !space.allows(key)) {
      findings.add(
          Finding.fault(
              "allowed_prefixes",
              "It is outside allowed-prefixes, so the relay never evicts it.",
              "Add its prefix to that setting."));
    }
    if (history.rows().stream().anyMatch(row -> !row.applied())) {
      findings.add(
          Finding.advice(
              "pending",
              "A row for it waits in the outbox.",
              "See how long: " + hints.command("status")));
    }
    if (history.rows().isEmpty()) {
      for (String other : history.otherSpellings()) {
        findings.add(
            Finding.advice(
                "spelling",
                "The outbox has rows for " + Text.key(other) + ", which do not evict this key.",
                "If they are meant to, correct their spelling, or see: "
                    + hints.command("why " + Hints.key(other))));
      }
    }
  }

  void onNearMisses(CachedKey cached, Search search, int database) {
    if (cached.type() != null) {
      return;
    }
    for (NearMiss miss : search.found().stream().limit(MAX_MISSES_EXPLAINED).toList()) {
      String place = miss.database() == database ? "" : " in database " + miss.database();
      findings.add(
          Finding.advice(
              "spelling",
              "Evictions of this key hit nothing, but Redis has "
                  + Text.key(miss.key())
                  + place
                  + ".",
              "If that is your key, " + remedy(cached.key(), miss, database)));
    }
  }

  void onNothingWrong(History history, CachedKey cached) {
    if (cached.type() == null) {
      findings.add(Finding.ok("absent", "Redis does not hold it, so the next read loads it anew."));
    } else if (history.rows().isEmpty() && !history.complete()) {
      findings.add(
          Finding.advice(
              "unknown",
              "An older row may name it, and may still wait: " + hints.command("status"),
              "To evict it now: " + evictNow()));
    } else if (history.rows().isEmpty()) {
      findings.add(
          Finding.advice(
              "never_evicted",
              "Nothing has evicted it lately. If its row has changed, that write adds no outbox row.",
              "Look for its table in unstale.tracked. To evict it now: " + evictNow()));
    } else {
      findings.add(
          Finding.ok(
              "relayed", "Every row for it was relayed, and none is a retry or dead letter."));
      findings.add(
          Finding.advice(
              "refilled",
              "If its value is old, a slow or lagging reader filled it, or its dead letter was discarded.",
              "To evict it now: " + evictNow()));
    }
  }

  private String evictNow() {
    return hints.command("evict " + Hints.key(key) + " --wait");
  }

  private String remedy(String redisKey, NearMiss miss, int database) {
    String url = "end redis-url with /" + miss.database();
    if (miss.key().equals(redisKey)) {
      return url;
    }
    String prefix = miss.key().substring(0, Math.max(0, miss.key().length() - key.length()));
    String spelling;
    if (miss.key().equals(key)) {
      spelling = "remove the relay's key-prefix";
    } else if (miss.key().endsWith(key)) {
      spelling = "set the relay's key-prefix to " + Text.key(prefix);
    } else {
      spelling = "spell it that way in your template or eviction";
    }
    return spelling + (miss.database() == database ? "" : " and " + url);
  }
}
