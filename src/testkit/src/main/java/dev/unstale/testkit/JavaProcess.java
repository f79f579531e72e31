package dev.unstale.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A main class of this JVM's class path, run as a process of its own. */
public final class JavaProcess implements AutoCloseable {
  private final Path folder = Janitor.newFolder("java");
  private final Child child;

  private JavaProcess(List<String> command) {
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    // The child has another working directory, which relative entries would not survive.
    var entries = new ArrayList<String>();
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      entries.add(Path.of(entry).toAbsolutePath().toString());
    }
    builder.environment().put("CLASSPATH", String.join(":", entries));
    child = new Child(builder, folder.resolve("log"), "KILL");
  }

  /** Starts the class in a temporary folder, and does not wait for it. */
  public static JavaProcess start(List<String> jvmOptions, Class<?> main, String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:-UsePerfData");
    command.addAll(jvmOptions);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    return new JavaProcess(command);
  }

  /** Waits until the log contains some text; fails with the log if the process exits first. */
  public JavaProcess awaitLog(String text) {
    child.await("\"" + text + "\" in the log", () -> log().contains(text));
    return this;
  }

  /** All that the process has printed, on either stream. */
  public String log() {
    return child.log();
  }

  /** The working directory, which is removed on {@link #close()}. */
  public Path folder() {
    return folder;
  }

  public long pid() {
    return child.pid();
  }

  /** Waits for the process to exit by itself, and returns the exit status. */
  public int awaitExit() {
    return child.awaitExit();
  }

  /** Freezes the process, as a long garbage collection or a suspended machine would. */
  public void pause() {
    child.signal("STOP");
  }

  public void resume() {
    child.signal("CONT");
  }

  @Override
  public void close() {
    child.kill();
    Janitor.remove(folder);
  }
}
