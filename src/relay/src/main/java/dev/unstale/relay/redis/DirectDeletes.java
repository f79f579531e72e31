package dev.unstale.relay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.ReplyError;
import dev.unstale.relay.model.Surprise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Deletes keys with one command each, so that every reply judges one key: deleted, living on
 * another primary, refused, or met by an outage.
 */
final class DirectDeletes {
  private static final int MAX_REDIRECTS = 5;

  private final Map<Endpoint, NodeConnection> connections;
  private final Runnable onMoved;

  /** A key, where to try it next, and whether that primary is still importing its slot. */
  @SuppressWarnings("ArrayRecordComponent") // Attempts are never compared.
  record Attempt(byte[] key, Endpoint endpoint, boolean asking) {}

  DirectDeletes(Map<Endpoint, NodeConnection> connections, Runnable onMoved) {
    this.connections = connections;
    this.onMoved = onMoved;
  }

  /** Returns the error for each key that Redis refuses. */
  Map<String, String> run(List<Attempt> first) {
    Map<String, String> refused = new HashMap<>();
    List<Attempt> attempts = first;
    boolean anyMoved = false;
    for (int round = 0; !attempts.isEmpty(); round++) {
      if (round > MAX_REDIRECTS) {
        throw new Surprise("The Cluster's primaries disagree on who owns a key");
      }
      attempts.forEach(this::send);
      connections.values().forEach(NodeConnection::flush);
      List<Attempt> redirected = new ArrayList<>();
      for (Attempt attempt : attempts) {
        if (receive(attempt) instanceof ReplyError error) {
          Endpoint next = error.redirect(attempt.endpoint);
          if (next != null) {
            redirected.add(new Attempt(attempt.key, next, error.code().equals("ASK")));
            anyMoved |= error.code().equals("MOVED");
          } else if (refusesOneKey(error)) {
            refused.put(new String(attempt.key, UTF_8), error.message());
          } else {
            throw new RedisFailure(attempt.endpoint, "UNLINK", error);
          }
        }
      }
      attempts = redirected;
    }
    if (anyMoved) {
      onMoved.run();
    }
    return refused;
  }

  /** Whatever else Redis says to an UNLINK, it would say to any key. */
  private static boolean refusesOneKey(ReplyError error) {
    return error.code().equals("NOPERM") && !error.message().contains("to run the");
  }

  private void send(Attempt attempt) {
    NodeConnection connection = connection(attempt);
    if (attempt.asking) {
      connection.send("ASKING");
    }
    connection.send("UNLINK", List.of(attempt.key));
  }

  private @Nullable Object receive(Attempt attempt) {
    NodeConnection connection = connection(attempt);
    if (attempt.asking) {
      connection.readOrThrow("ASKING");
    }
    return connection.read();
  }

  private NodeConnection connection(Attempt attempt) {
    NodeConnection connection = connections.get(attempt.endpoint);
    if (connection == null) {
      throw new Surprise("Keys are moving to a new primary, " + attempt.endpoint);
    }
    return connection;
  }
}
