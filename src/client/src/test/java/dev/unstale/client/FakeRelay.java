package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;

/**
 * Writes a target's stream and upto by hand, to make cases that a sound relay makes only rarely.
 */
final class FakeRelay implements AutoCloseable {

  final String stream;

  private final RedisServer server;
  private final Jedis redis;
  private final String target;
  private String epoch = "first";
  private long seq;
  private boolean closed;

  FakeRelay(RedisServer server, String target) {
    this.server = server;
    this.redis = server.connect();
    this.target = target;
    this.stream = new RedisKeys(target, "").stream();
  }

  Unstale.Builder builder() {
    return Clients.builder(server.url()).target(target);
  }

  /** Vouches for the present, again and again, until it is closed. */
  FakeRelay beating() {
    Workers.daemon(
            "heartbeat",
            () -> {
              while (beat()) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
              }
            })
        .start();
    return this;
  }

  synchronized long now() {
    List<String> time = redis.time();
    return Long.parseLong(time.get(0)) * 1_000 + Long.parseLong(time.get(1)) / 1_000;
  }

  synchronized void promise(long upto, String... prefixes) {
    redis.set("unstale:" + target + ":upto", upto + " " + new Gson().toJson(prefixes));
  }

  synchronized void announce(
      StreamEntryID id, long upto, List<String> keys, List<String> prefixes) {
    redis.xadd(
        stream,
        id,
        Map.of(
            "epoch", epoch,
            "seq", Long.toString(++seq),
            "keys", new Gson().toJson(keys),
            "prefixes", new Gson().toJson(prefixes),
            "upto", Long.toString(upto)));
  }

  /** Announces the present, and waits until this client has heard. */
  void tell(Unstale client, List<String> keys, List<String> prefixes) {
    long start = System.nanoTime();
    Waits.eventually(
        () -> {
          announce(StreamEntryID.NEW_ENTRY, now(), keys, prefixes);
          Duration since = Duration.ofNanos(System.nanoTime() - start);
          assertThat(client.status().streamLag().filter(lag -> lag.compareTo(since) < 0))
              .isPresent();
        });
  }

  void tell(Unstale client) {
    tell(client, List.of(), List.of());
  }

  synchronized void skipAnEntry() {
    seq++;
  }

  synchronized void startAnotherEpoch() {
    epoch = "second";
  }

  @Override
  public synchronized void close() {
    closed = true;
    redis.close();
  }

  private synchronized boolean beat() {
    if (!closed) {
      promise(now());
      announce(StreamEntryID.NEW_ENTRY, now(), List.of(), List.of());
    }
    return !closed;
  }
}
