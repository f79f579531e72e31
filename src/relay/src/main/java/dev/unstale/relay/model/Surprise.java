package dev.unstale.relay.model;

/** Something that a term relied on no longer holds, so the term ends and the next one repairs. */
public final class Surprise extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Surprise(String message) {
    super(message);
  }
}
