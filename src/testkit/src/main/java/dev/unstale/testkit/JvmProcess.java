package dev.unstale.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another JVM, whose output is kept and which can be signalled. */
public abstract sealed class JvmProcess implements AutoCloseable permits JavaProcess, RelayProcess {
  final Path folder;
  final Child child;

  JvmProcess(ProcessBuilder builder, Path folder) {
    this.folder = folder;
    this.child = new Child(builder, folder.resolve("log"), "KILL");
  }

  /** The start of a command line for the same Java as ours. */
  static List<String> javaWith(List<String> jvmOptions) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // A killed JVM would leave its performance counters in the temporary folder.
    command.add("-XX:-UsePerfData");
    command.addAll(jvmOptions);
    return command;
  }

  public long pid() {
    return child.pid();
  }

  public boolean isAlive() {
    return child.isAlive();
  }

  /** All that the process has printed, on either stream. */
  public String log() {
    return child.log();
  }

  /** Sends SIGTERM and returns the exit status. */
  public int terminate() {
    return child.end("TERM");
  }

  /** Waits for the process to exit by itself, and returns the exit status. */
  public int awaitExit() {
    return child.awaitExit();
  }

  /** {@code kill -9}. */
  public void kill() {
    child.kill();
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
    kill();
    Janitor.remove(folder);
  }
}
