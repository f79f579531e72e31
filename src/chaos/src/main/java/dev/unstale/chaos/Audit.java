package dev.unstale.chaos;

import static java.util.stream.Collectors.toMap;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Upto;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks the promises once the faults and the writers have stopped. */
final class Audit {
  private static final Logger LOG = LoggerFactory.getLogger(Audit.class);
  private static final RedisKeys KEYS = new RedisKeys("default", "");
  private static final int QUOTED = 5;

  private final TestDatabase database;
  private final ReplicatedRedis redis;
  private final List<String> broken = new ArrayList<>();

  Audit(TestDatabase database, ReplicatedRedis redis) {
    this.database = database;
    this.redis = redis;
  }

  List<String> broken() {
    return List.copyOf(broken);
  }

  /**
   * A relay that starts over at every fault would catch up afterwards, and pass all other checks.
   */
  void checkProgress() {
    expectNone(
        "rows that waited over a minute among the faults",
        database
            .queryStrings(
                "SELECT cache_key FROM unstale.pending WHERE created_at < now() - interval '1 minute'")
            .stream());
  }

  /**
   * Takes the relay's own word for it, so that a relay which says so too early fails the checks.
   */
  void awaitCaughtUp() {
    long now = System.currentTimeMillis();
    Waiting.until(
        "the relay to catch up",
        () ->
            redis.withRouter(
                router ->
                    router.topology().primaries().stream()
                        .allMatch(primary -> upto(router, primary) > now)));
    LOG.info("Caught up {} ms after the last commit", System.currentTimeMillis() - now);
  }

  void checkTickets(int count, int leastCommits) {
    BitSet committed = Tickets.committed(database);
    BitSet cached = Tickets.cached(redis);
    expectAtLeast(leastCommits, "commits", committed.cardinality());
    expectNone(
        "lost evictions", committed.stream().filter(cached::get).mapToObj(n -> Tickets.PREFIX + n));
    expectNone(
        "evictions that never committed",
        IntStream.range(0, count)
            .filter(n -> !committed.get(n) && !cached.get(n))
            .mapToObj(n -> Tickets.PREFIX + n));
  }

  void checkCachedItems(int leastKeys) {
    Map<Item, Long> versions = versions();
    List<Item> items = Item.all();
    var replies =
        redis.withRouter(
            router ->
                router.forEachKey(
                    items.stream().map(Item::key).toList(), key -> Command.of("GET", key)));
    Map<Item, Value> cached = new HashMap<>();
    for (Item item : items) {
      Optional.ofNullable(replies.get(item.id()))
          .map(Replies::text)
          .flatMap(Value::find)
          .ifPresent(value -> cached.put(item, value));
    }
    expectAtLeast(leastKeys, "cached keys", cached.size());
    expectNone(
        "stale keys",
        cached.entrySet().stream()
            .filter(
                entry -> !Objects.equals(versions.get(entry.getKey()), entry.getValue().version()))
            .map(
                entry ->
                    entry.getKey().key()
                        + " holds "
                        + entry.getValue()
                        + ", not "
                        + versions.get(entry.getKey())));
  }

  void checkRelays(Relays relays) {
    expectNone(
        "dead letters",
        database
            .queryStrings("SELECT cache_key || ': ' || error FROM unstale.dead_letter")
            .stream());
    expectNone(
        "retries",
        database.queryStrings("SELECT cache_key || ': ' || error FROM unstale.retry").stream());
    expectNone(
        "alarms",
        database.queryStrings("SELECT alarm FROM unstale.target WHERE alarm IS NOT NULL").stream());
    expectNone(
        "relays that exited",
        relays.all().stream()
            .map(Relays.Relay::process)
            .filter(relay -> !relay.isAlive())
            .map(RelayProcess::log));
  }

  void checkReads(History history, List<Read> reads) {
    Map<Item, Long> versions = versions();
    long bound = Reader.MAX_STALENESS.toMillis();
    expectAtLeast(1, "reads", reads.size());
    LOG.info(
        "Stalest read: {} ms, with maxStaleness at {} ms",
        reads.stream().mapToLong(history::stalenessMillis).max().orElse(0),
        bound);
    expectNone(
        "reads older than maxStaleness",
        reads.stream()
            .filter(read -> history.stalenessMillis(read) > bound)
            .map(read -> read + " by " + history.stalenessMillis(read) + " ms"));
    expectNone(
        "stale reads at the end",
        reads.stream()
            .filter(
                read ->
                    read.isLast()
                        && !Objects.equals(versions.get(read.item()), read.value().version())));
  }

  private Map<Item, Long> versions() {
    return database.queryRows("SELECT id, version FROM item").stream()
        .collect(
            toMap(
                row -> new Item(Integer.parseInt(row.get(0))), row -> Long.parseLong(row.get(1))));
  }

  private static long upto(RedisRouter router, Primary primary) {
    Object reply = router.onPrimary(primary, List.of(Command.of("GET", KEYS.upto(primary)))).get(0);
    return reply == null ? 0 : Upto.parse(Replies.text(reply)).millis();
  }

  private void expectNone(String what, Stream<?> found) {
    List<?> all = found.toList();
    if (all.isEmpty()) {
      LOG.info("0 {}", what);
    } else {
      fail(all.size() + " " + what + ", such as " + all.subList(0, Math.min(QUOTED, all.size())));
    }
  }

  /** A check that had nothing to look at proves nothing. */
  private void expectAtLeast(long least, String what, long count) {
    if (count >= least) {
      LOG.info("{} {}", count, what);
    } else {
      fail("There were " + count + " " + what + " to check, and the run needs " + least);
    }
  }

  private void fail(String evidence) {
    LOG.error("{}", evidence);
    broken.add(evidence);
  }
}
