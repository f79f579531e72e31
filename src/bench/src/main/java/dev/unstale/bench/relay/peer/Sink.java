package dev.unstale.bench.relay.peer;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Deletes a batch in one round trip, 1,000 keys to an UNLINK. */
public final class Sink implements AutoCloseable {
  private static final int KEYS_PER_COMMAND = 1_000;
  private static final int TIMEOUT_MILLIS = 60_000;

  private final Jedis redis;

  /** Connects to a standalone Redis. */
  public Sink(String redisUrl) {
    redis = new Jedis(URI.create(redisUrl), TIMEOUT_MILLIS);
  }

  /** Returns once Redis has confirmed every key. */
  public void delete(List<byte[]> keys) {
    List<Response<Long>> replies = new ArrayList<>();
    try (Pipeline pipeline = redis.pipelined()) {
      for (int from = 0; from < keys.size(); from += KEYS_PER_COMMAND) {
        int to = Math.min(keys.size(), from + KEYS_PER_COMMAND);
        replies.add(pipeline.unlink(keys.subList(from, to).toArray(byte[][]::new)));
      }
    }
    replies.forEach(Response::get);
  }

  @Override
  public void close() {
    redis.close();
  }
}
