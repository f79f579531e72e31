package dev.unstale.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A private PostgreSQL server on a free loopback port, with fsync off. */
public final class PostgresServer implements AutoCloseable {
  static final String SUPERUSER = "postgres";

  private static final List<String> DEFAULTS =
      List.of(
          "listen_addresses=" + Ports.HOST,
          "unix_socket_directories=",
          "dynamic_shared_memory_type=mmap",
          "fsync=off",
          "full_page_writes=off",
          "max_connections=200");
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static @Nullable PostgresServer shared;

  private final Path folder;
  private final String password;
  private final List<String> settings;
  private final int port = Ports.free();
  private Child child;

  private PostgresServer(Path folder, String password, List<String> settings) {
    this.folder = folder;
    this.password = password;
    this.settings = settings;
    this.child = launch();
    awaitReady();
  }

  /** One server for the whole JVM. Take a fresh database from it, and never stop or close it. */
  public static synchronized PostgresServer shared() {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  /** Starts a server of the caller's own, with settings such as {@code "timezone=Asia/Tokyo"}. */
  public static PostgresServer start(String... settings) {
    Path folder = Unprivileged.newFolder("postgres");
    String password = UUID.randomUUID().toString().replace("-", "");
    Unprivileged.write(folder.resolve("password"), password);
    List<String> initdb =
        List.of(
            Programs.postgres("initdb"),
            "--pgdata=data",
            "--username=" + SUPERUSER,
            "--pwfile=password",
            "--auth=password",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync");
    CommandResult.of(Unprivileged.command(folder, initdb)).orThrow();
    return new PostgresServer(folder, password, List.of(settings));
  }

  /** Starts a streaming standby. Reach a database on it with {@code database.via(port())}. */
  public PostgresServer startStandby(String... extraSettings) {
    Path copy = Unprivileged.newFolder("standby");
    List<String> backup =
        List.of(
            Programs.postgres("pg_basebackup"),
            "--dbname=" + superuser().url(),
            "--pgdata=data",
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync");
    CommandResult.of(Unprivileged.command(copy, backup)).orThrow();
    var all = new ArrayList<>(settings);
    all.addAll(List.of(extraSettings));
    return new PostgresServer(copy, password, all);
  }

  /** Waits until this standby has replayed all that its primary has committed. */
  public void awaitCaughtUp(PostgresServer primary) {
    String lsn = primary.superuser().queryString("SELECT pg_current_wal_lsn()");
    child.await(
        "the standby",
        () -> superuser().queryBoolean("SELECT pg_last_wal_replay_lsn() >= ?::pg_lsn", lsn));
  }

  /** Makes this standby a primary. */
  public void promote() {
    superuser().execute("SELECT pg_promote(wait => false)");
    child.await("the promotion", () -> !superuser().queryBoolean("SELECT pg_is_in_recovery()"));
  }

  /** A new, empty database, owned by a new role that is no superuser. */
  public TestDatabase createDatabase() {
    return createDatabase("UTF8");
  }

  /** The same in another encoding, such as {@code SQL_ASCII}. */
  public TestDatabase createDatabase(String encoding) {
    String name = "db" + NAMES.incrementAndGet();
    String owner = superuser().createRole().user();
    superuser()
        .execute(
            "CREATE DATABASE %s OWNER %s TEMPLATE template0 ENCODING %s"
                .formatted(name, owner, encoding));
    return new TestDatabase(port, name, owner, password);
  }

  /** The database {@code postgres}, as the superuser. */
  public TestDatabase superuser() {
    return new TestDatabase(port, "postgres", SUPERUSER, password);
  }

  public int port() {
    return port;
  }

  public String log() {
    return child.log();
  }

  /** Shuts down cleanly, keeping the data for {@link #restart()}. */
  public void stop() {
    child.end("INT");
  }

  /** Ends every server process with no checkpoint, so that the next start runs crash recovery. */
  public void crash() {
    child.kill();
  }

  /** Starts again on the same port and data, after a clean stop if the server is still up. */
  public void restart() {
    stop();
    child = launch();
    awaitReady();
  }

  @Override
  public void close() {
    child.kill();
    Janitor.remove(folder);
  }

  private Child launch() {
    var command = new ArrayList<>(List.of(Programs.postgres("postgres"), "-D", "data"));
    command.add("--port=" + port);
    DEFAULTS.forEach(setting -> command.add("--" + setting));
    settings.forEach(setting -> command.add("--" + setting));
    return new Child(Unprivileged.command(folder, command), folder.resolve("log"), "QUIT");
  }

  private void awaitReady() {
    child.await("PostgreSQL", () -> superuser().queryLong("SELECT 1") == 1);
  }
}
