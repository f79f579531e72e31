package dev.unstale.relay.model;

/** How far a log has been applied, and how far it has been applied a second time. */
public record Checkpoint(Position applied, Position repeated) {

  /** As far as both have come. */
  public Checkpoint older(Checkpoint other) {
    return new Checkpoint(
        Position.older(applied, other.applied), Position.older(repeated, other.repeated));
  }
}
