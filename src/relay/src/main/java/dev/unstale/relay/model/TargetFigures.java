package dev.unstale.relay.model;

import java.time.Duration;

/**
 * What PostgreSQL knows of one target's work.
 *
 * @param backlog committed rows past the saved position, which trails the leader by up to 250 ms
 * @param lag the age of the oldest of those rows; zero when there is none
 * @param outboxBytes the outbox on disk, with its index and large values; shared by all targets
 * @param alarmed whether an alarm waits for {@code unstale ack}
 * @param brokenTemplates tracked templates that no longer fit their table
 */
public record TargetFigures(
    Count backlog,
    Duration lag,
    Count retries,
    Count deadLetters,
    long outboxBytes,
    boolean alarmed,
    long brokenTemplates) {

  /** A number of rows, which is estimated when there are too many to count quickly. */
  public record Count(long rows, boolean estimated) {}
}
