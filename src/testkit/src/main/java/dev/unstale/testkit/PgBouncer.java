package dev.unstale.testkit;

import java.nio.file.Path;
import java.util.List;

/** PgBouncer in transaction mode, in front of one database. */
public final class PgBouncer implements AutoCloseable {
  // Round robin, so that a client which relies on session state meets another session soon.
  private static final String CONFIG =
      """
      [databases]
      * = host=%1$s port=%2$d
      [pgbouncer]
      listen_addr = %1$s
      listen_port = %3$d
      unix_socket_dir =
      auth_type = plain
      auth_file = users
      pool_mode = transaction
      server_round_robin = 1
      %4$s
      """;

  private final Path folder = Unprivileged.newFolder("pgbouncer");
  private final TestDatabase pooled;
  private final Child child;

  private PgBouncer(TestDatabase direct, String settings) {
    pooled = direct.via(Ports.free());
    Unprivileged.write(
        folder.resolve("users"), "\"%s\" \"%s\"\n".formatted(direct.user(), direct.password()));
    Unprivileged.write(
        folder.resolve("pgbouncer.ini"),
        CONFIG.formatted(Ports.HOST, direct.port(), pooled.port(), settings));
    List<String> command = List.of(Programs.find("pgbouncer", "TEST_PGBOUNCER"), "pgbouncer.ini");
    child = new Child(Unprivileged.command(folder, command), folder.resolve("log"), "KILL");
    child.await("PgBouncer", () -> pooled.queryLong("SELECT 1") == 1);
  }

  /** Starts a pooler with extra settings, such as {@code "default_pool_size = 2"}. */
  public static PgBouncer start(TestDatabase database, String... settings) {
    return new PgBouncer(database, String.join("\n", settings));
  }

  /** The same database and role, through the pooler. */
  public TestDatabase database() {
    return pooled;
  }

  @Override
  public void close() {
    child.kill();
    Janitor.remove(folder);
  }
}
