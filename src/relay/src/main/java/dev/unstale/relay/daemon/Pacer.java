package dev.unstale.relay.daemon;

/** Chooses the pause between polls from the recent rate of rows. */
final class Pacer {
  private static final long SHORTEST_NANOS = 200_000;
  private static final long LONGEST_NANOS = 50_000_000;
  private static final long POLLS_PER_GAP = 200;

  /** After a row, however long the quiet before it, more are expected within this time. */
  private static final long LONGEST_EXPECTED_GAP_NANOS = 250_000_000;

  private long lastRowNanos;
  private long usualGapNanos = LONGEST_EXPECTED_GAP_NANOS;

  Pacer(long nowNanos) {
    lastRowNanos = nowNanos;
  }

  long pauseNanosAfter(Term.Step step, long nowNanos) {
    long quietNanos = nowNanos - lastRowNanos;
    if (step == Term.Step.APPLIED) {
      usualGapNanos = Math.min((usualGapNanos + quietNanos) / 2, LONGEST_EXPECTED_GAP_NANOS);
      lastRowNanos = nowNanos;
      quietNanos = 0;
    }
    long gapNanos = Math.max(usualGapNanos, quietNanos);
    return step == Term.Step.UNFINISHED
        ? 0
        : Math.min(SHORTEST_NANOS + gapNanos / POLLS_PER_GAP, LONGEST_NANOS);
  }
}
