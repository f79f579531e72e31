package dev.unstale.client;

import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.StreamEntry;
import dev.unstale.protocol.Topology;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the relay's stream on a thread of its own. XREAD reports neither a gap nor ids that went
 * back, so only {@code epoch} and {@code seq} are trusted, and a silent stream is looked at anew.
 */
final class StreamReader {

  private record Position(String id, @Nullable StreamEntry entry) {}

  private static final Logger LOG = LoggerFactory.getLogger(StreamReader.class);
  private static final Position START = new Position("0-0", null);
  private static final Duration BLOCK = Duration.ofSeconds(1);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

  /** Longer than a read's timeout, since giving up on this connection drops every L1. */
  private static final Duration READ_TIMEOUT = BLOCK.plusSeconds(2);

  private static final String PAGE_ENTRIES = "64";

  private final RedisRouter router;
  private final String stream;
  private final Announcements announcements;
  private final Ticker ticker;
  private final Thread thread = Workers.daemon("unstale-stream", this::run);
  private final CountDownLatch firstTry = new CountDownLatch(1);
  private volatile @Nullable NodeConnection open;
  private volatile boolean connected;
  private volatile boolean closed;
  private RedisClock clock = RedisClock.UNREAD;
  private Position last = START;

  StreamReader(RedisRouter router, String stream, Announcements announcements, Ticker ticker) {
    this.router = router;
    this.stream = stream;
    this.announcements = announcements;
    this.ticker = ticker;
  }

  /** Waits a little for the first connection, which drops whatever was cached before it. */
  void start() {
    thread.start();
    try {
      if (!firstTry.await(BLOCK.toMillis(), TimeUnit.MILLISECONDS)) {
        LOG.debug("Starting before Redis has answered.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  boolean isConnected() {
    return connected;
  }

  void close() {
    closed = true;
    thread.interrupt();
    NodeConnection connection = open;
    if (connection != null) {
      connection.abort();
    }
  }

  private void run() {
    while (!closed) {
      try {
        follow();
      } catch (RuntimeException | OutOfMemoryError e) {
        lost(e);
        LockSupport.parkNanos(Policy.jittered(RETRY_PAUSE.toNanos()));
      }
    }
    connected = false;
  }

  /** Returns when the primaries change: L1 may hold what a deposed one said. */
  private void follow() {
    Topology topology = router.topology();
    try (NodeConnection connection =
        router.deployment().connect(topology.primaryOf(stream).endpoint())) {
      open = connection;
      connection.readTimeout(READ_TIMEOUT);
      readClock(connection);
      // A user who may not follow the stream must fail here, or each retry would drop L1.
      connection.call("XREAD", "STREAMS", stream, "$");
      resync(newest(connection));
      if (!connected && firstTry.getCount() == 0) {
        LOG.info("Following the stream {}.", stream);
      }
      connected = true;
      firstTry.countDown();
      while (!closed && hasSamePrimaries(topology, router.topology())) {
        step(connection);
      }
    }
  }

  private void step(NodeConnection connection) {
    String block = Long.toString(BLOCK.toMillis());
    Object reply =
        connection.call(
            "XREAD", "COUNT", PAGE_ENTRIES, "BLOCK", block, "STREAMS", stream, last.id());
    if (clock.isOld(ticker.now())) {
      readClock(connection);
    }
    if (reply == null) {
      checkSilence(connection);
      return;
    }
    for (Object item : Replies.list(Replies.list(Replies.list(reply).get(0)).get(1))) {
      Position next = position(item);
      if (next.entry() != null && last.entry() != null && next.entry().follows(last.entry())) {
        apply(next);
      } else {
        resync(next);
      }
    }
  }

  /** A newer entry has only just arrived, and the next read gets it; an older one means a reset. */
  private void checkSilence(NodeConnection connection) {
    Position newest = newest(connection);
    if (!newest.equals(last)
        && Replies.list(connection.call("XRANGE", stream, "(" + last.id(), "+", "COUNT", "1"))
            .isEmpty()) {
      resync(newest);
    }
  }

  private void resync(Position position) {
    announcements.reset();
    apply(position);
  }

  private void apply(Position position) {
    StreamEntry entry = position.entry();
    if (entry != null) {
      announcements.apply(entry, clock.toLocal(entry.uptoMillis(), ticker.now()));
    }
    last = position;
  }

  private void lost(Throwable cause) {
    if ((connected || firstTry.getCount() > 0) && !closed) {
      LOG.warn("Cannot follow the stream {}: {}", stream, cause.getMessage());
    }
    if (connected) {
      announcements.reset();
    }
    connected = false;
    firstTry.countDown();
  }

  private void readClock(NodeConnection connection) {
    long sentAt = ticker.now();
    Object reply = connection.call("TIME");
    clock = RedisClock.of(reply, sentAt, ticker.now());
  }

  private Position newest(NodeConnection connection) {
    List<?> items = Replies.list(connection.call("XREVRANGE", stream, "+", "-", "COUNT", "1"));
    return items.isEmpty() ? START : position(items.get(0));
  }

  private boolean hasSamePrimaries(Topology before, Topology now) {
    return before.primaryOf(stream).endpoint().equals(now.primaryOf(stream).endpoint())
        && endpoints(now).containsAll(endpoints(before));
  }

  private static List<Endpoint> endpoints(Topology topology) {
    return topology.primaries().stream().map(Primary::endpoint).toList();
  }

  /** An entry that cannot be read is a gap, and so is the one after it. */
  private static Position position(Object item) {
    List<?> idAndFields = Replies.list(item);
    String id = Replies.text(idAndFields.get(0));
    try {
      return new Position(id, StreamEntry.of(Replies.fields(idAndFields.get(1))));
    } catch (IllegalArgumentException malformed) {
      return new Position(id, null);
    }
  }
}
