package dev.unstale.chaos;

import dev.unstale.protocol.Command;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Keys that are evicted once at most, so that no later row can hide a lost one. Each transaction
 * evicts its own ticket and keeps a receipt. Every copy of Redis starts out with all the tickets,
 * so in the end a ticket must be there exactly if it has no receipt.
 */
final class Tickets {
  static final String PREFIX = "ticket:";

  private static final int PER_ROUND_TRIP = 10_000;

  private Tickets() {}

  static void cache(ReplicatedRedis redis, int count) {
    redis.withRouter(
        router -> {
          for (int first = 0; first < count; first += PER_ROUND_TRIP) {
            List<String> keys =
                IntStream.range(first, Math.min(count, first + PER_ROUND_TRIP))
                    .mapToObj(n -> PREFIX + n)
                    .toList();
            router.forEachKey(keys, key -> Command.of("SET", key, "1"));
          }
          return count;
        });
    redis.awaitStable();
    redis.primaries().forEach(primary -> redis.replicaOf(primary).awaitCaughtUp(primary));
    redis.nodes().forEach(node -> node.client().save());
  }

  static BitSet cached(ReplicatedRedis redis) {
    BitSet tickets = new BitSet();
    for (RedisServer primary : redis.primaries()) {
      primary
          .client()
          .keys(PREFIX + "*")
          .forEach(key -> tickets.set(Integer.parseInt(key.substring(PREFIX.length()))));
    }
    return tickets;
  }

  static BitSet committed(TestDatabase database) {
    BitSet tickets = new BitSet();
    database
        .queryStrings("SELECT ticket FROM receipt")
        .forEach(ticket -> tickets.set(Integer.parseInt(ticket)));
    return tickets;
  }
}
