package dev.unstale.relay.cli.output;

import dev.unstale.relay.cli.output.Page.Tone;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a command found out.
 *
 * @param check names its kind, for scripts
 * @param fix null if nothing needs doing, or if the message says what
 */
public record Finding(Level level, String check, String message, @Nullable String fix) {

  /** Only a fault makes a command exit 1. */
  public enum Level {
    OK("ok    ", Tone.GOOD),
    ADVICE("advice", Tone.WARNING),
    FAULT("FAULT ", Tone.BAD);

    private final String label;
    private final Tone tone;

    Level(String label, Tone tone) {
      this.label = label;
      this.tone = tone;
    }
  }

  public static Finding ok(String check, String message) {
    return new Finding(Level.OK, check, message, null);
  }

  public static Finding advice(String check, String message, @Nullable String fix) {
    return new Finding(Level.ADVICE, check, message, fix);
  }

  public static Finding fault(String check, String message, @Nullable String fix) {
    return new Finding(Level.FAULT, check, message, fix);
  }

  /** A fault from an error whose message already holds the next move. */
  public static Finding fault(String check, RuntimeException error) {
    return fault(check, String.valueOf(error.getMessage()), null);
  }

  /** How many of them are faults. */
  public static long faults(List<Finding> findings) {
    return findings.stream().filter(finding -> finding.level == Level.FAULT).count();
  }

  /** Prints the message, and the fix below it. */
  public void render(Page page) {
    page.line(level.tone, level.label, " " + message);
    if (fix != null) {
      page.line(" ".repeat(level.label.length() + 2) + fix);
    }
  }
}
