package dev.unstale.relay.redis;

import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Position;

/** How a marker's log id and checkpoint are written: in one field, so that they change together. */
final class MarkerText {
  private MarkerText() {}

  static String format(Marker marker) {
    Checkpoint checkpoint = marker.checkpoint();
    return checkpoint == null
        ? marker.logId()
        : marker.logId() + " " + checkpoint.applied() + " " + checkpoint.repeated();
  }

  /** A marker that cannot be read proves nothing, just like one that is missing. */
  static Marker parse(String text, String epoch, String seq) {
    String[] words = text.split(" ", -1);
    try {
      Checkpoint checkpoint =
          words.length == 3
              ? new Checkpoint(Position.parse(words[1]), Position.parse(words[2]))
              : null;
      return new Marker(words[0], checkpoint, epoch, Long.parseLong(seq));
    } catch (IllegalArgumentException e) {
      return Marker.MISSING;
    }
  }
}
