package dev.unstale.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL and PgBouncer refuse to run as root, so for root they run as "nobody". */
final class Unprivileged {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
  private static final int NOBODY = 65_534;

  private Unprivileged() {}

  /** A temporary folder in which {@link #command} can write. */
  static Path newFolder(String name) {
    Path folder = Janitor.newFolder(name);
    if (ROOT) {
      Unchecked.run(() -> Files.setAttribute(folder, "unix:uid", NOBODY));
    }
    return folder;
  }

  /** Writes a file that {@link #command} can read, whatever the umask. */
  static Path write(Path file, String text) {
    Unchecked.run(() -> Files.writeString(file, text));
    if (ROOT) {
      Unchecked.run(() -> Files.setAttribute(file, "unix:uid", NOBODY));
    }
    return file;
  }

  static ProcessBuilder command(Path folder, List<String> command) {
    List<String> line = new ArrayList<>();
    if (ROOT) {
      // Unlike su and runuser, setpriv replaces itself, so signals reach the server.
      line.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    line.addAll(command);
    var builder = new ProcessBuilder(line).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return builder;
  }
}
