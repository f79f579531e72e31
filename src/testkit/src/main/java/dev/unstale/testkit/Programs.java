package dev.unstale.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds installed programs. A missing one is an error, so that no test is ever skipped. */
public final class Programs {
  private Programs() {}

  /** A program of PostgreSQL's, such as {@code psql}, from the folder that holds the server. */
  public static String postgres(String name) {
    Path server = Path.of(find("postgres", "TEST_POSTGRES"));
    return Unchecked.get(server::toRealPath).resolveSibling(name).toString();
  }

  /** The Redis or Valkey server. */
  public static String redisServer() {
    return find("redis-server", "TEST_REDIS_SERVER");
  }

  /** The command-line client that belongs to {@link #redisServer()}. */
  public static String redisCli() {
    return redisServer().replaceFirst("-server$", "-cli");
  }

  /** The program that {@code variable} names if it is set, else {@code name} where it is usual. */
  public static String find(String name, String variable) {
    String chosen = System.getenv(variable);
    if (chosen != null && !chosen.isEmpty()) {
      return chosen;
    }
    return folders()
        .map(folder -> Path.of(folder, name))
        .filter(program -> Files.isRegularFile(program) && Files.isExecutable(program))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "%s is not installed. Run scripts/test, which installs it, or set %s to its path."
                        .formatted(name, variable)))
        .toString();
  }

  private static Stream<String> folders() {
    String path = Objects.requireNonNullElse(System.getenv("PATH"), "");
    File[] debian =
        Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
    return Stream.of(
            Arrays.stream(path.split(File.pathSeparator)),
            Arrays.stream(debian).sorted(Comparator.reverseOrder()).map(major -> major + "/bin"),
            Stream.of("/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"))
        .flatMap(folders -> folders);
  }
}
