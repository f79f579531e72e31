package dev.unstale.relay.config;

/** The command was used or configured wrongly. Its message is shown as is, with exit status 2. */
public final class BadSetting extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  public BadSetting(String message) {
    super(message);
  }

  /**
   * Refuses an argument or a variable that the JVM could not decode. In the C locale it replaces
   * all that is not ASCII, and the wrong key would then be evicted without any error.
   */
  public static void requireDecoded(String origin, String text) {
    if (text.indexOf(REPLACEMENT_CHARACTER) >= 0) {
      throw new BadSetting(
          origin + " is not text in this locale's encoding. Set LC_ALL=C.UTF-8 and use UTF-8");
    }
  }
}
