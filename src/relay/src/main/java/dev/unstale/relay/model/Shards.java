package dev.unstale.relay.model;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/** One connection to each primary of a target. None is ever reopened, so a term can trust them. */
public interface Shards extends AutoCloseable {

  List<? extends Shard> all();

  /** The place in {@link #all} of the primary that was last known to own this key. */
  int indexOf(String key);

  boolean clustered();

  /** Deletes keys wherever they are now, and gives the error for each that Redis refuses. */
  Map<String, String> delete(Collection<String> keys);

  /** Sweeps the next few keys of one primary. A scan starts and ends at cursor "0". */
  SweepStep sweep(int shard, String cursor, SweepPlan plan);

  /** A scan cursor is good for as long as this stays the same. */
  String scanIdentity();

  /** Throws unless every primary would accept a batch. */
  void probe();

  /** Throws {@link Surprise} if these are no longer the primaries. Any thread may call it. */
  void checkTopology();

  @Override
  void close();

  /** Where a scan goes on, and the error for each key that Redis refused to delete. */
  record SweepStep(String cursor, Map<String, String> refused) {}
}
