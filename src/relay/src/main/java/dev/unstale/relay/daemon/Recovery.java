package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Window;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a term begins, judged from the checkpoint in PostgreSQL and the markers in Redis.
 *
 * @param proven how far every primary is known to have come, or null if one cannot say
 * @param repair the rows that some primary may have lost
 * @param historyGone whether some of those rows have been pruned
 */
record Recovery(@Nullable Checkpoint proven, Window repair, boolean historyGone) {

  static Recovery plan(Lease lease, List<Marker> markers) {
    Checkpoint saved = lease.checkpoint();
    Window everything =
        new Window(Position.older(lease.origin(), saved.applied()), saved.applied());
    Checkpoint oldest = saved;
    boolean allKnown = true;
    for (Marker marker : markers) {
      Checkpoint claimed = inThisLog(marker, lease);
      allKnown &= claimed != null;
      oldest = claimed == null ? oldest : oldest.older(claimed);
    }
    boolean historyGone =
        oldest.applied().isBefore(saved.applied()) && lease.hasLostRowsAfter(oldest.applied());
    return allKnown && !historyGone
        ? new Recovery(oldest, new Window(oldest.applied(), saved.applied()), false)
        : new Recovery(null, everything, historyGone);
  }

  boolean needsRepair() {
    return repair.from().isBefore(repair.to());
  }

  /** Past the end of the previous log, a position names transaction ids that were used again. */
  private static @Nullable Checkpoint inThisLog(Marker marker, Lease lease) {
    Checkpoint claimed = marker.checkpoint();
    if (claimed == null || marker.logId().equals(lease.logId())) {
      return claimed;
    }
    Lease.PreviousLog previous = lease.previousLog();
    return previous != null && previous.id().equals(marker.logId())
        ? claimed.older(new Checkpoint(previous.end(), previous.end()))
        : null;
  }
}
