package dev.unstale.demo;

import com.google.errorprone.annotations.FormatMethod;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Prints the story, and stops it if what it is about to say is not true. */
final class Story {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private Story() {}

  static void heading(String text) {
    System.out.println("\n" + text);
  }

  @FormatMethod
  static void say(String format, Object... arguments) {
    System.out.println("   " + String.format(Locale.ROOT, format, arguments));
  }

  static void check(boolean holds, String claim) {
    if (!holds) {
      throw new IllegalStateException("Expected that " + claim);
    }
  }

  static void await(String what, Duration limit, Callable<Boolean> condition) {
    Awaitility.await(what)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(limit)
        .until(condition);
  }
}
