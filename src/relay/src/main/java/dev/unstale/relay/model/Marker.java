package dev.unstale.relay.model;

import org.jspecify.annotations.Nullable;

/**
 * What one primary says of itself. Redis replicates in order, so this describes whichever copy of
 * the data it is found in, however that copy came to be.
 *
 * @param checkpoint null while nothing is known to have been applied
 * @param epoch the stream's epoch on the primary that holds the stream, else empty
 */
public record Marker(String logId, @Nullable Checkpoint checkpoint, String epoch, long seq) {
  public static final Marker MISSING = new Marker("", null, "", 0);
}
