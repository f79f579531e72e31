package dev.unstale.bench.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.testkit.RelayProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** The script from the relay's jar, fed over one pipeline by a client that has its calls ready. */
final class BareScript {
  private static final String SCRIPT = "dev/unstale/relay/redis/apply.lua";
  private static final int PUTS_PER_CALL = 100;
  private static final String MARKER = "marker";
  private static final String STAMP = "stamp";
  private static final String TTL_MILLIS = "3600000";
  private static final String FENCE = "%019d%019d%s".formatted(1, 1, "d".repeat(40));

  /** The arguments before the changes: no deletes, no checkpoint and no announcement. */
  private static final List<String> HEADER =
      List.of(STAMP, STAMP, "[]", "0", "", "", "0", "[]", "", "", "", "");

  private BareScript() {}

  static double putsPerSecond(int rows, int valueBytes) throws IOException {
    List<List<byte[]>> calls = calls(rows, "v".repeat(valueBytes));
    try (Keyspace redis = Keyspace.standalone()) {
      Jedis client = redis.server().client();
      byte[] sha = client.scriptLoad(script());
      // The first pass compiles this client.
      send(client, sha, calls);
      double rate = rows / send(client, sha, calls);
      if (redis.size() <= (long) Puts.KEYS_PER_PUT * rows) {
        throw new IllegalStateException("The arguments no longer fit " + SCRIPT);
      }
      return rate;
    }
  }

  /** Returns the seconds that the calls took, on an empty Redis. */
  private static double send(Jedis client, byte[] sha, List<List<byte[]>> calls) {
    List<byte[]> keys = List.of(MARKER.getBytes(UTF_8));
    client.flushAll();
    client.hset(MARKER, STAMP, STAMP);
    long start = System.nanoTime();
    try (Pipeline pipeline = client.pipelined()) {
      calls.forEach(arguments -> pipeline.evalsha(sha, keys, arguments));
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static List<List<byte[]>> calls(int rows, String value) {
    List<List<byte[]>> calls = new ArrayList<>();
    for (int first = 0; first < rows; first += PUTS_PER_CALL) {
      List<String> arguments = new ArrayList<>(HEADER);
      for (int n = first; n < Math.min(rows, first + PUTS_PER_CALL); n++) {
        String key = "product0:" + n;
        arguments.addAll(
            List.of(
                "write", key, RedisKeys.fence(key, false), FENCE, TTL_MILLIS, value, TTL_MILLIS));
      }
      calls.add(arguments.stream().map(argument -> argument.getBytes(UTF_8)).toList());
    }
    return calls;
  }

  private static byte[] script() throws IOException {
    try (ZipFile jar = new ZipFile(RelayProcess.jar().toFile())) {
      return jar.getInputStream(jar.getEntry(SCRIPT)).readAllBytes();
    }
  }
}
