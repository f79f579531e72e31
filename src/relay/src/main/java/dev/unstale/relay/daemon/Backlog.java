package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.Position;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Cuts what piled up before a term into windows of a few seconds' rows. Only a whole window can be
 * saved, so as one window a backlog would start over at every fault, and might never end.
 */
final class Backlog {
  private final Ledger ledger;
  private final Deque<Position> ends = new ArrayDeque<>();
  private boolean cleared;

  Backlog(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Where the next window ends, or null once it may reach to the present. */
  @Nullable Position endAfter(Position applied) {
    if (ends.isEmpty() && !cleared) {
      ends.addAll(ledger.milestonesAfter(applied));
      cleared = ends.isEmpty();
    }
    return ends.poll();
  }
}
