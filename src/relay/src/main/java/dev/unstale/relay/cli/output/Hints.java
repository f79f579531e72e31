package dev.unstale.relay.cli.output;

/** Spells the commands that a report suggests, for someone whose settings name this target. */
public record Hints(String target) {

  private static final String DEFAULT_TARGET = "default";

  /** Whether the settings leave the target at its default. */
  public boolean isDefault() {
    return target.equals(DEFAULT_TARGET);
  }

  /** Such as {@code unstale dead list}. */
  public String command(String words) {
    return command(words, target);
  }

  /** Such as {@code unstale dead list --target eu}. */
  public String command(String words, String forTarget) {
    boolean implied = forTarget.equals(DEFAULT_TARGET) && isDefault();
    return "unstale " + words + (implied ? "" : " --target " + Text.shellWord(forTarget));
  }

  /** A key as an argument, or a placeholder if it cannot be pasted as it is. */
  public static String key(String key) {
    boolean fits = Text.safe(key).equals(key) && !key.startsWith("-") && key.length() <= 200;
    return fits ? Text.shellWord(key) : "KEY";
  }
}
