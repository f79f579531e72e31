package dev.unstale.relay.model;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The right to lead a target for one term, with what the last leader left behind.
 *
 * @param previousLog the log before this one, if this target was reading it
 * @param markerSlots where the last leader kept its markers; any other marker is a leftover
 * @param prunedTxid the transaction of the last row pruned
 */
public record Lease(
    long term,
    String logId,
    Checkpoint checkpoint,
    @Nullable PreviousLog previousLog,
    Set<Integer> markerSlots,
    long prunedTxid,
    boolean anyPruned) {

  /** A log that ended in a crash or a promotion, and the last position of it that survived. */
  public record PreviousLog(String id, Position end) {}

  /** The position before the oldest retained row. */
  public Position origin() {
    return Position.of(prunedTxid);
  }

  /** Whether rows that came after this position may have been pruned. */
  public boolean hasLostRowsAfter(Position position) {
    return anyPruned && prunedTxid >= position.xmin();
  }
}
