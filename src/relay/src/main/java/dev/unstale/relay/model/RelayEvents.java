package dev.unstale.relay.model;

import java.time.Duration;

/** What the daemon reports as it works. Calls come from the main loop, so they must be cheap. */
public interface RelayEvents {

  /** Redis confirmed live rows; repeats and repairs are not counted. */
  void applied(Op op, int rows);

  /** This many keys of live rows existed when they were deleted. */
  void keysFound(long keys);

  /** A live batch was confirmed this long after its oldest row was inserted. */
  void batchConfirmed(Duration sinceInsert);

  /** A marker was missing or behind, and a repair began. */
  void repairStarted();

  /** This relay began or ceased to lead its target. */
  void leading(boolean leading);

  /** Whether a server can be used. A standby reports this too, about once a second. */
  void available(Dependency dependency, boolean available);
}
