package dev.unstale.relay.model;

/** A row that could not be applied, and why. The error never holds the key or the value. */
public record Refusal(Row row, String error, Kind kind) {

  /** What becomes of the row. */
  public enum Kind {
    /** Its key was deleted but its fence not raised, as while a slot moves. It uses no attempt. */
    POSTPONED,
    /** Redis refused its key. It is retried until its attempts are used up. */
    REFUSED,
    /** It may never be applied, and is a dead letter at once. */
    FORBIDDEN
  }

  /** The attempts used, with this one. */
  public int attempts() {
    return row.attempts() + (kind == Kind.POSTPONED ? 0 : 1);
  }
}
