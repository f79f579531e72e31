package dev.unstale.relay.model;

/** A relay that reads another outbox has lately advanced this target's marker. */
public final class TargetTaken extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public TargetTaken(String target) {
    super(
        "Another database's relay is feeding target \""
            + target
            + "\" in this Redis. Stop that relay, or give this one its own name with --target.");
  }
}
