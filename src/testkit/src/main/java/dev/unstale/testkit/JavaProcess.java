package dev.unstale.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A main class of this JVM's class path, run as a process of its own. */
public final class JavaProcess extends JvmProcess {
  private JavaProcess(ProcessBuilder builder, Path folder) {
    super(builder.directory(folder.toFile()), folder);
  }

  private static String classPath() {
    // The child has another working directory, which relative entries would not survive.
    var entries = new ArrayList<String>();
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      entries.add(Path.of(entry).toAbsolutePath().toString());
    }
    return String.join(":", entries);
  }

  /** Starts the class in a temporary folder, and does not wait for it. */
  public static JavaProcess start(List<String> jvmOptions, Class<?> main, String... arguments) {
    List<String> command = javaWith(jvmOptions);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", classPath());
    return new JavaProcess(builder, Janitor.newFolder("java"));
  }

  /** Waits until the log contains some text; fails with the log if the process exits first. */
  public JavaProcess awaitLog(String text) {
    child.await("\"" + text + "\" in the log", () -> log().contains(text));
    return this;
  }

  /** The working directory, which is removed on {@link #close()}. */
  public Path folder() {
    return folder;
  }
}
