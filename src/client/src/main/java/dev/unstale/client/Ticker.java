package dev.unstale.client;

import java.util.function.LongSupplier;

/** The process's own clock: nanoseconds since the client started. Every local time is one. */
final class Ticker {

  /** Before every real time, with room to subtract from. */
  static final long NEVER = Long.MIN_VALUE / 2;

  private final LongSupplier source;
  private final long origin;

  Ticker(LongSupplier source) {
    this.source = source;
    this.origin = source.getAsLong();
  }

  long now() {
    return source.getAsLong() - origin;
  }
}
