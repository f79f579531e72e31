package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.Position;
import org.jspecify.annotations.Nullable;

/**
 * Cuts what piled up before a term into windows that end at milestones. Only a whole window can be
 * saved, so as one window a backlog would start over at every fault, and might never end.
 */
final class Backlog {
  private static final int MAX_STRIDE = 1024;

  private final Ledger ledger;
  private int stride = 1;
  private boolean cleared;

  Backlog(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Where the next window ends, or null once it may reach to the present. */
  @Nullable Position endAfter(Position applied) {
    Position end = cleared ? null : ledger.milestoneAfter(applied, stride).orElse(null);
    cleared = end == null;
    return end;
  }

  /** A quiet week has 300,000 milestones, so the windows widen for as long as they stay small. */
  void finished(Reading window) {
    if (!cleared) {
      stride = window.spansPages() ? Math.max(1, stride / 2) : Math.min(2 * stride, MAX_STRIDE);
    }
  }

  boolean isCleared() {
    return cleared;
  }
}
