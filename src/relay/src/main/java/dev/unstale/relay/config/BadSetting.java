package dev.unstale.relay.config;

/** The command was used or configured wrongly. Its message is shown as is, with exit status 2. */
public final class BadSetting extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadSetting(String message) {
    super(message);
  }
}
