package dev.unstale.client;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import java.time.Duration;
import java.util.Optional;

/** What all caches of one {@link Unstale} share, and the one place where it is wired. */
record Shared(
    RedisKeys keys,
    Duration maxStaleness,
    Ticker ticker,
    RedisRouter router,
    Nodes nodes,
    Announcements announcements,
    StreamReader stream,
    OwnWrites ownWrites,
    Nesting nesting,
    Workers workers) {

  static Shared wire(RedisRouter router, RedisKeys keys, Duration maxStaleness, Ticker ticker) {
    Nodes nodes = new Nodes(router, keys, ticker);
    Announcements announcements = new Announcements();
    return new Shared(
        keys,
        maxStaleness,
        ticker,
        router,
        nodes,
        announcements,
        new StreamReader(router, keys.stream(), announcements, ticker),
        new OwnWrites(nodes, announcements, maxStaleness, ticker),
        new Nesting(),
        new Workers());
  }

  RedisStatus status() {
    long upto = announcements.upto();
    return new RedisStatus(
        nodes.anyBreakerOpen(),
        stream.isConnected(),
        upto == Ticker.NEVER
            ? Optional.empty()
            : Optional.of(Duration.ofNanos(ticker.now() - upto)));
  }

  void close() {
    workers.close();
    stream.close();
    router.close();
  }
}
