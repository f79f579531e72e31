package dev.unstale.client;

import java.time.Duration;

/** A cache already runs as many loads as it may, and none ended within {@code maxWait}. */
public final class OverloadedException extends RuntimeException {

  private static final long serialVersionUID = 1;

  OverloadedException(String cache, int loads, Duration waited) {
    super(
        "Cache \"%s\" has %d loads running, and none ended in %d ms. Check the database, or raise"
                .formatted(cache, loads, waited.toMillis())
            + " maxConcurrentLoads.");
  }
}
