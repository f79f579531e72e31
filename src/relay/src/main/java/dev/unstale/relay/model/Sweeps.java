package dev.unstale.relay.model;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sweeps that one target owes. Many of them share one pass over Redis's keys. */
public interface Sweeps {

  void request(Collection<Sweep> sweeps);

  /** Requests again the sweeps that ended after this position. */
  void reopenSince(Position position);

  /** The pass that an earlier term left unfinished, or else a new one, which may be empty. */
  Pass beginPass(Lease lease);

  void saveCursor(Lease lease, String cursor);

  void endPass(Lease lease);

  /**
   * The sweeps of one pass.
   *
   * @param cursor how far an earlier term came
   * @param waiting the alphabetically first and last of the sweeps that wait for a later pass
   */
  record Pass(List<Sweep> sweeps, @Nullable String cursor, List<Sweep> waiting) {}
}
