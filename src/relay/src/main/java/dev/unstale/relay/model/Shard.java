package dev.unstale.relay.model;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One primary and its marker. */
public interface Shard {

  /** The slot of its marker, or -1 outside a Cluster. */
  int markerSlot();

  /**
   * Gives the marker a new stamp, which disarms every earlier leader, and returns it as it was.
   * Throws {@link TargetTaken} if it was lately advanced for some other log than these.
   */
  Marker claim(String stamp, Set<String> ownLogIds);

  /** Makes every Bloom filter on this primary answer "maybe" until it is rebuilt. */
  void voidBlooms();

  /** Starts a call. Redis does all of it at once, or nothing if the marker has another stamp. */
  void send(Call call);

  /** Waits for the call. Throws {@link Surprise} if the marker had another stamp. */
  Reply receive();

  /** A batch, and what to record behind it if none of its keys fails. */
  record Call(String expectedStamp, String stamp, Batch batch, @Nullable Advance advance) {}

  /**
   * A step forward for the marker.
   *
   * @param uptoMillis on this primary's clock; 0 leaves it where it is
   * @param announced the keys for the stream, which start with the call's deletes; null on a
   *     primary that does not hold the stream
   */
  record Advance(
      Marker marker,
      long uptoMillis,
      List<String> prefixes,
      @Nullable Collection<String> announced) {}

  /** The primary's clock, how many keys existed, and the error for each key that failed. */
  record Reply(long nowMillis, long found, Map<String, String> failed) {}
}
