package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One socket to one Redis server, for one thread at a time. It never reconnects, retries or follows
 * a redirect, and any I/O failure closes it, so a reply always belongs to its command.
 *
 * <p>It uses only Jedis's RESP2 codec, which is the same in Jedis 6, 7 and 8.
 */
public final class NodeConnection implements AutoCloseable {
  private static final int BUFFER_BYTES = 32 * 1024;

  private final Endpoint endpoint;
  private final Socket rawSocket;
  private final TimedOutput timedOutput;
  private final RedisOutputStream out;
  private final RedisInputStream in;
  private int awaitedReplies;
  private boolean unflushed;

  /** Takes a connected socket, and the same again or the TLS layer over it. */
  NodeConnection(Endpoint endpoint, Socket rawSocket, Socket socket, Duration timeout)
      throws IOException {
    this.endpoint = endpoint;
    this.rawSocket = rawSocket;
    this.timedOutput = new TimedOutput(socket.getOutputStream(), timeout, () -> close(rawSocket));
    this.out = new RedisOutputStream(timedOutput, BUFFER_BYTES);
    this.in = new RedisInputStream(socket.getInputStream(), BUFFER_BYTES);
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** Buffers a command. A subcommand, such as the LOAD of SCRIPT LOAD, is its first argument. */
  public void send(String command, List<byte[]> args) {
    try {
      out.write((byte) '*');
      out.writeIntCrLf(args.size() + 1);
      writeBulk(command.getBytes(UTF_8));
      for (byte[] arg : args) {
        writeBulk(arg);
      }
    } catch (IOException e) {
      throw broken(e);
    }
    awaitedReplies++;
    unflushed = true;
  }

  /** Buffers a command whose arguments are text. */
  public void send(String command, String... args) {
    send(command, Arrays.stream(args).map(arg -> arg.getBytes(UTF_8)).toList());
  }

  public void flush() {
    try {
      out.flush();
      unflushed = false;
    } catch (IOException e) {
      throw broken(e);
    }
  }

  /** Returns the next reply: a byte[], Long, {@link ReplyError}, null, or a List of these. */
  public @Nullable Object read() {
    if (unflushed) {
      flush();
    }
    if (rawSocket.isClosed()) {
      throw new RedisFailure("The connection to Redis at " + endpoint + " is closed");
    }
    Object reply;
    try {
      reply = Protocol.read(in);
    } catch (JedisDataException e) {
      reply = e;
    } catch (JedisConnectionException e) {
      throw broken(e.getCause() == null ? e : e.getCause());
    }
    if (--awaitedReplies == 0) {
      timedOutput.answered();
    }
    return withErrorsAsValues(reply);
  }

  /** Runs one command, and throws {@link RedisFailure} if its reply is an error. */
  public @Nullable Object call(String command, String... args) {
    send(command, args);
    return readOrThrow(command);
  }

  /** Reads the reply to the named command, and throws {@link RedisFailure} if it is an error. */
  public @Nullable Object readOrThrow(String command) {
    return Replies.orThrow(endpoint, command, read());
  }

  /** Changes how long a read waits, as a blocking command needs. */
  public void readTimeout(Duration timeout) {
    try {
      rawSocket.setSoTimeout(Dialer.millis(timeout));
    } catch (IOException e) {
      throw broken(e);
    }
  }

  /** Ends a blocked read or write. Any thread may call it. */
  public void abort() {
    close(rawSocket);
  }

  /** Closes without TLS's farewell, which could block on a frozen server. */
  @Override
  public void close() {
    abort();
  }

  static void close(Socket socket) {
    try {
      socket.close();
    } catch (IOException ignored) {
      // The descriptor is released all the same.
    }
  }

  private void writeBulk(byte[] bytes) throws IOException {
    out.write((byte) '$');
    out.writeIntCrLf(bytes.length);
    out.write(bytes);
    out.writeCrLf();
  }

  private RedisFailure broken(Throwable cause) {
    abort();
    return new RedisFailure(
        "Lost the connection to Redis at " + endpoint + ": " + cause.getMessage(), cause);
  }

  @SuppressWarnings("unchecked") // Jedis gives an array as an ArrayList<Object>
  private static @Nullable Object withErrorsAsValues(@Nullable Object reply) {
    if (reply instanceof List<?> items && !items.isEmpty()) {
      ((List<@Nullable Object>) items).replaceAll(NodeConnection::withErrorsAsValues);
    }
    return reply instanceof JedisDataException e
        ? new ReplyError(String.valueOf(e.getMessage()))
        : reply;
  }
}
