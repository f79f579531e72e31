package dev.unstale.protocol;

import dev.unstale.protocol.RedisUrl.Mode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Opens connections: TCP, TLS, the login, and a check that the server is of the expected kind. */
record Dialer(
    RedisUrl url, @Nullable SSLContext tls, Duration connectTimeout, Duration readTimeout) {

  /** A socket takes zero to mean no limit. */
  static int millis(Duration timeout) {
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, timeout.toMillis()));
  }

  NodeConnection dataNode(Endpoint endpoint) {
    Mode mode = url.mode() == Mode.CLUSTER ? Mode.CLUSTER : Mode.STANDALONE;
    return dial(endpoint, mode, url.credentials(), url.database());
  }

  NodeConnection sentinel(Endpoint endpoint) {
    return dial(endpoint, Mode.SENTINEL, url.sentinelCredentials(), 0);
  }

  private NodeConnection dial(Endpoint endpoint, Mode mode, Credentials login, int database) {
    NodeConnection connection = open(endpoint);
    try {
      String[] auth = login.authArguments();
      if (auth != null) {
        connection.send("AUTH", auth);
      }
      connection.send("HELLO", "2");
      if (auth != null) {
        connection.readOrThrow("AUTH");
      }
      checkHello(endpoint, mode, connection.read());
      if (database != 0) {
        connection.call("SELECT", Integer.toString(database));
      }
      return connection;
    } catch (RedisFailure e) {
      connection.close();
      throw e.reply() == null && e.getCause() != null && !url.tls()
          ? new RedisFailure(e.getMessage() + " (if it expects TLS, use rediss://)", e.getCause())
          : e;
    }
  }

  /** Every user may run HELLO. A proxy that does not know it is taken on trust. */
  private void checkHello(Endpoint endpoint, Mode expected, @Nullable Object reply) {
    if (reply instanceof ReplyError error && error.code().equals("NOAUTH")) {
      String where = expected == Mode.SENTINEL ? "?sentinel_password=PASSWORD" : ":PASSWORD@HOST";
      throw new RedisFailure(
          endpoint, "the login", new ReplyError("NOAUTH Give a password in the URL, as " + where));
    }
    if (reply instanceof ReplyError error && !refusesOnlyHello(error)) {
      throw new RedisFailure(endpoint, "the connection", error);
    }
    Map<String, String> hello = reply instanceof List ? Replies.fields(reply) : Map.of();
    for (Mode actual : Mode.values()) {
      String name = actual.name().toLowerCase(Locale.ROOT);
      if (actual != expected && name.equals(hello.get("mode"))) {
        throw new RedisFailure(
            "Redis at %s runs in %s mode. Write its URL as %s"
                .formatted(endpoint, name, actual.form(url.tls())));
      }
    }
    if (url.mode() == Mode.SENTINEL && "replica".equals(hello.get("role"))) {
      throw new RedisFailure(
          "Redis at " + endpoint + " is a replica, though the sentinels named it as the primary");
    }
  }

  /** A Redis with too many clients also says ERR, whatever was asked, and then hangs up. */
  private static boolean refusesOnlyHello(ReplyError error) {
    return List.of("ERR", "NOPERM").contains(error.code())
        && !error.message().startsWith("ERR max number of clients");
  }

  private NodeConnection open(Endpoint endpoint) {
    Socket raw = null;
    try {
      raw = reach(endpoint);
      raw.setTcpNoDelay(true);
      raw.setKeepAlive(true);
      raw.setSoTimeout(millis(connectTimeout));
      Socket socket = url.tls() ? secure(raw, endpoint) : raw;
      raw.setSoTimeout(millis(readTimeout));
      return new NodeConnection(endpoint, raw, socket, readTimeout);
    } catch (IOException e) {
      if (raw != null) {
        NodeConnection.close(raw);
      }
      String cause = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      if (e instanceof SSLException || (raw != null && url.tls())) {
        cause =
            "the TLS handshake failed (%s). Check that it speaks TLS, that its certificate names"
                    .formatted(cause)
                + " this host, and that a private CA is given as a CA file";
      }
      throw new RedisFailure("Cannot connect to Redis at " + endpoint + ": " + cause, e);
    }
  }

  /** Tries each address of the host, since localhost has two and Redis may listen on one. */
  private Socket reach(Endpoint endpoint) throws IOException {
    InetAddress[] addresses = resolve(endpoint.host());
    for (int i = 0; ; i++) {
      Socket socket = new Socket();
      try {
        socket.connect(
            new InetSocketAddress(addresses[i], endpoint.port()),
            millis(connectTimeout.dividedBy(addresses.length)));
        return socket;
      } catch (IOException e) {
        NodeConnection.close(socket);
        if (i == addresses.length - 1) {
          throw e;
        }
      }
    }
  }

  /** On another thread, since the system's resolver takes no timeout and may wait for long. */
  private InetAddress[] resolve(String host) throws IOException {
    CompletableFuture<InetAddress[]> addresses = new CompletableFuture<>();
    Background.THREADS.execute(
        () -> {
          try {
            addresses.complete(InetAddress.getAllByName(host));
          } catch (UnknownHostException e) {
            addresses.completeExceptionally(e);
          }
        });
    try {
      return addresses.orTimeout(millis(connectTimeout), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof UnknownHostException unknown
          ? unknown
          : new SocketTimeoutException("looking up its name timed out");
    }
  }

  private Socket secure(Socket raw, Endpoint endpoint) throws IOException {
    SSLSocketFactory factory =
        tls == null ? (SSLSocketFactory) SSLSocketFactory.getDefault() : tls.getSocketFactory();
    SSLSocket socket =
        (SSLSocket) factory.createSocket(raw, endpoint.host(), endpoint.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }
}
