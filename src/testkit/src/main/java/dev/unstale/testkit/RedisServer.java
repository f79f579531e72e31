package dev.unstale.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;

/** A private Redis or Valkey server on a free loopback port. It saves only when told to. */
public final class RedisServer implements AutoCloseable {
  private final Path folder = Janitor.newFolder("redis");
  private final int port = Ports.free();
  private final List<String> command = new ArrayList<>();
  private Child child;
  private @Nullable Jedis client;

  RedisServer(List<String> config, String... flags) {
    var lines = new ArrayList<>(List.of("bind " + Ports.HOST, "port " + port, "save \"\""));
    lines.addAll(config);
    Path file = folder.resolve("redis.conf");
    Unchecked.run(() -> Files.write(file, lines));
    command.addAll(List.of(Programs.redisServer(), file.toString()));
    command.addAll(List.of(flags));
    child = launch();
  }

  /** Starts a server with extra lines of redis.conf, such as {@code "maxmemory 2mb"}. */
  public static RedisServer start(String... config) {
    return new RedisServer(List.of(config));
  }

  public int port() {
    return port;
  }

  /** {@code host:port}. */
  public String address() {
    return Ports.HOST + ":" + port;
  }

  public String url() {
    return "redis://" + address();
  }

  /** A new connection, which the caller closes. */
  public Jedis connect() {
    return new Jedis(Ports.HOST, port, (int) Child.PATIENCE.toMillis());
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

  private synchronized void dropClient() {
    if (client != null) {
      client.close();
      client = null;
    }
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
