package dev.unstale.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** One run of a long-lived program, whose output goes to a log file. */
final class Child {
  /** How long anything may take. Generous, since it only ever ends a test that has failed. */
  static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final int QUOTED_LOG_CHARS = 4_000;

  private final Process process;
  private final Path log;
  private final String lastSignal;

  /** {@code lastSignal} is the one that ends this program at once and leaves nothing behind. */
  Child(ProcessBuilder builder, Path log, String lastSignal) {
    builder.redirectErrorStream(true).redirectOutput(Redirect.appendTo(log.toFile()));
    this.process = Janitor.start(builder, lastSignal);
    this.log = log;
    this.lastSignal = lastSignal;
  }

  static String read(Path file) {
    return new String(Unchecked.get(() -> Files.readAllBytes(file)), UTF_8);
  }

  /** Polls until the condition holds; one that throws does not hold yet. */
  void await(String what, Callable<Boolean> condition) {
    long start = System.nanoTime();
    Exception last = null;
    while (process.isAlive() && System.nanoTime() - start < PATIENCE.toNanos()) {
      try {
        if (condition.call()) {
          return;
        }
      } catch (Exception e) {
        last = e;
      }
      Unchecked.run(() -> Thread.sleep(20));
    }
    String why = process.isAlive() ? "Timed out" : "Exit status " + process.exitValue();
    throw new IllegalStateException(why + " while waiting for " + what + ":\n" + logTail(), last);
  }

  void signal(String name) {
    if (process.isAlive()) {
      List<String> kill = List.of("sh", "-c", "kill -s " + name + " " + process.pid());
      Unchecked.run(() -> new ProcessBuilder(kill).start().waitFor());
    }
  }

  /** Sends a signal, which reaches a paused program too, and returns the exit status. */
  int end(String signal) {
    signal(signal);
    signal("CONT");
    return awaitExit();
  }

  void kill() {
    end(lastSignal);
  }

  int awaitExit() {
    if (!Unchecked.get(() -> process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))) {
      process.destroyForcibly();
      throw new IllegalStateException("The process did not exit:\n" + logTail());
    }
    return process.exitValue();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  long pid() {
    return process.pid();
  }

  String log() {
    return read(log);
  }

  private String logTail() {
    String text = log();
    return text.substring(Math.max(0, text.length() - QUOTED_LOG_CHARS));
  }
}
