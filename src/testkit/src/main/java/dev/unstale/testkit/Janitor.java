package dev.unstale.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Ends every child process and removes every temporary folder when this JVM ends.
 *
 * <p>A shutdown hook does not run after {@code kill -9}, so the work is done by a shell that reads
 * a pipe from this JVM. Each line lists the live children, and the end of the pipe, however it
 * comes, makes the shell act on the last line.
 */
final class Janitor {
  private static final String SCRIPT =
      """
      trap '' HUP INT TERM
      while read -r line; do live=$line; done
      for child in $live; do kill -s CONT "${child#*:}"; kill -s "${child%:*}" "${child#*:}"; done
      for _ in 1 2 3 4 5; do
        [ -z "$live" ] || sleep 0.3
        rm -rf "$1" && break
      done
      """;

  private static final Path ROOT = Unchecked.get(() -> Files.createTempDirectory("unstale-"));
  private static final Process SHELL =
      Unchecked.get(
          new ProcessBuilder("sh", "-c", SCRIPT, "janitor", ROOT.toString())
                  .redirectErrorStream(true)
                  .redirectOutput(Redirect.DISCARD)
              ::start);
  private static final Writer PIPE = SHELL.outputWriter(UTF_8);
  private static final Map<Process, String> LIVE = new HashMap<>();

  static {
    // Others may pass through, because PostgreSQL runs as another user when we are root.
    Unchecked.run(
        () -> Files.setPosixFilePermissions(ROOT, PosixFilePermissions.fromString("rwx--x--x")));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Unchecked.run(Janitor::cleanUp)));
  }

  private Janitor() {}

  static Path newFolder(String name) {
    return Unchecked.get(() -> Files.createTempDirectory(ROOT, name + "-"));
  }

  static void remove(Path folder) {
    Unchecked.run(() -> new ProcessBuilder("rm", "-rf", folder.toString()).start().waitFor());
  }

  /** Starts a process that gets {@code lastSignal} if it is still alive when this JVM ends. */
  static synchronized Process start(ProcessBuilder builder, String lastSignal) {
    // Fails once clean-up has begun, when a new child would be nobody's to end.
    Unchecked.run(Janitor::listLive);
    Process process = Unchecked.get(builder::start);
    LIVE.put(process, lastSignal + ":" + process.pid());
    Unchecked.run(Janitor::listLive);
    var unused = process.onExit().thenRun(() -> Unchecked.run(Janitor::listLive));
    return process;
  }

  private static synchronized void listLive() throws Exception {
    LIVE.keySet().removeIf(process -> !process.isAlive());
    PIPE.write(String.join(" ", LIVE.values()) + "\n");
    PIPE.flush();
  }

  private static synchronized void cleanUp() throws Exception {
    listLive();
    PIPE.close();
    SHELL.waitFor(10, TimeUnit.SECONDS);
  }
}
