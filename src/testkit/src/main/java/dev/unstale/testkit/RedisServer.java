package dev.unstale.testkit;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.IOUtils;

/** A private Redis or Valkey server on a free loopback port. It saves only when told to. */
public final class RedisServer implements AutoCloseable {
  private static final List<String> DEFAULTS =
      List.of("bind " + Ports.HOST, "port 0", "save \"\"", "repl-diskless-sync-delay 0");

  private final Path folder = Janitor.newFolder("redis");
  private final int port = Ports.free();
  private final List<String> command = new ArrayList<>();
  private final @Nullable PrivateCa ca;
  private final SocketFactory sockets;
  private final List<String> config;
  private Child child;
  private @Nullable Jedis client;

  RedisServer(@Nullable PrivateCa ca, List<String> config, String... flags) {
    this.ca = ca;
    this.sockets = ca == null ? SocketFactory.getDefault() : ca.sslContext().getSocketFactory();
    this.config = config;
    var lines = new ArrayList<>(DEFAULTS);
    lines.add((ca == null ? "port " : "tls-port ") + port);
    lines.addAll(ca == null ? List.of() : ca.redisConfig());
    lines.addAll(config);
    Path file = folder.resolve("redis.conf");
    Unchecked.run(() -> Files.write(file, lines));
    command.addAll(List.of(Programs.redisServer(), file.toString()));
    command.addAll(List.of(flags));
    child = launch();
  }

  /** Starts a server with extra lines of redis.conf, such as {@code "maxmemory 2mb"}. */
  public static RedisServer start(String... config) {
    return new RedisServer(null, List.of(config));
  }

  /** Starts a server that speaks only TLS. */
  public static RedisServer startTls(PrivateCa ca, String... config) {
    return new RedisServer(ca, List.of(config));
  }

  /** Starts a replica with this server's configuration, and waits until it is in step. */
  public RedisServer startReplica() {
    var lines = new ArrayList<>(config);
    lines.add("replicaof " + Ports.HOST + " " + port);
    var replica = new RedisServer(ca, lines);
    replica.awaitLink();
    return replica;
  }

  public int port() {
    return port;
  }

  /** {@code host:port}. */
  public String address() {
    return Ports.HOST + ":" + port;
  }

  public String url() {
    return scheme() + "://" + address();
  }

  /** A new connection, which the caller closes. */
  public Jedis connect() {
    return new Jedis(this::openSocket);
  }

  /**
   * This server's own connection, for one thread at a time. Ask for it at each use, since it is
   * replaced after a restart or a break.
   */
  public synchronized Jedis client() {
    if (client == null || client.isBroken()) {
      dropClient();
      client = connect();
    }
    return client;
  }

  public String log() {
    return child.log();
  }

  public boolean isAlive() {
    return child.isAlive();
  }

  /** Waits until this replica has all that its primary has now. */
  public void awaitCaughtUp(RedisServer primary) {
    long offset = Long.parseLong(primary.info("master_repl_offset"));
    awaitLink();
    await("the replica", () -> Long.parseLong(info("master_repl_offset")) >= offset);
  }

  /** Stops this replica from following its primary, so that promoting it loses later writes. */
  public void cutOff() {
    client().configSet("masterauth", "wrong");
    client().sendCommand(Command.CLIENT, "KILL", "TYPE", "master");
  }

  /** Undoes {@link #cutOff()}. */
  public void rejoin() {
    // Sentinel disconnects every client of a server that it promotes.
    dropClient();
    client().configSet("masterauth", "");
  }

  /** Makes this replica a primary. */
  public void promote() {
    client().replicaofNoOne();
    rejoin();
  }

  /** One field of INFO, such as {@code role}. */
  public String info(String field) {
    return client()
        .info()
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .findFirst()
        .orElseThrow()
        .substring(field.length() + 1);
  }

  /** Saves a snapshot and shuts down, so that {@link #restart()} loses nothing. */
  public void stop() {
    resume();
    client().save();
    kill();
  }

  /** {@code kill -9}: all that was written since the last SAVE is lost. */
  public void kill() {
    dropClient();
    child.kill();
  }

  /** Kills the server if it is up, and starts it on the same port from its last snapshot. */
  public void restart() {
    kill();
    child = launch();
  }

  /** Freezes the process: connections stay open and nothing answers. */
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

  String scheme() {
    return ca == null ? "redis" : "rediss";
  }

  void await(String what, Callable<Boolean> condition) {
    child.await(what, condition);
  }

  void awaitLink() {
    await("replication", () -> info("master_link_status").equals("up"));
  }

  private Socket openSocket() {
    try {
      Socket socket = sockets.createSocket(Ports.HOST, port);
      socket.setSoTimeout((int) Child.PATIENCE.toMillis());
      socket.setTcpNoDelay(true);
      return socket;
    } catch (IOException e) {
      throw new JedisConnectionException(e);
    }
  }

  private synchronized void dropClient() {
    // Closing flushes, which fails on a broken connection.
    IOUtils.closeQuietly(client);
    client = null;
  }

  private Child launch() {
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("LC_ALL", "C");
    var started = new Child(builder, folder.resolve("log"), "KILL");
    started.await("Redis", this::answers);
    return started;
  }

  private boolean answers() {
    try (Jedis jedis = connect()) {
      return jedis.ping().equals("PONG");
    } catch (JedisAccessControlException wantsPassword) {
      return true;
    }
  }
}
