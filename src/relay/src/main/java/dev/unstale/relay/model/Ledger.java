package dev.unstale.relay.model;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One target's row in PostgreSQL: who leads it, and how far it has come. */
public interface Ledger {

  /** Makes the target known, so that rows are kept for it, and checks the log id. */
  void register();

  /** Takes the lease if nobody holds it. Pruning then waits until a renewal allows it. */
  Optional<Lease> acquire();

  /** Extends the lease and saves the progress; false if the lease has been lost. */
  boolean renew(Lease lease, Progress progress);

  void release(Lease lease);

  /**
   * The nth snapshot that relays noted down after this position, or the last if there are fewer.
   */
  Optional<Position> milestoneAfter(Position position, int n);

  /** Keeps the target unhealthy until an operator acknowledges it. */
  void raiseAlarm(String cause);

  /** Tells operators why this relay cannot work. */
  void reportOutage(String cause);

  /**
   * What a renewal saves.
   *
   * @param age how long ago the applied position was taken, or null if an earlier term took it
   */
  record Progress(
      Checkpoint checkpoint, @Nullable Duration age, boolean repairing, Set<Integer> markerSlots) {}
}
