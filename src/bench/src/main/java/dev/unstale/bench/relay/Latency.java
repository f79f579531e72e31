package dev.unstale.bench.relay;

import dev.unstale.bench.harness.Samples;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;

/** Times single-row transactions, from the sending of COMMIT to Redis's {@code del} event. */
final class Latency extends JedisPubSub {
  private static final String EVENTS = "notify-keyspace-events";

  private final String prefix;
  private final long[] committedNanos;
  private final long[] deletedNanos;
  private final CompletableFuture<Boolean> subscribed = new CompletableFuture<>();
  private int deleted;

  private Latency(String prefix, int rows) {
    this.prefix = prefix + ":";
    committedNanos = new long[rows];
    deletedNanos = new long[rows];
  }

  /** The latency of every row, in milliseconds. */
  static Samples millis(Rig rig, int rowsPerSecond, Duration duration) throws SQLException {
    int rows = (int) Math.max(1, rowsPerSecond * duration.toMillis() / 1_000);
    String prefix = rig.newPrefix();
    rig.redis().fill(prefix, rows);
    return new Latency(prefix, rows).measure(rig, 1e9 / rowsPerSecond);
  }

  @Override
  public void onSubscribe(String channel, int channels) {
    subscribed.complete(true);
  }

  @Override
  public void onMessage(String channel, String key) {
    long now = System.nanoTime();
    if (key.startsWith(prefix)) {
      deletedNanos[Integer.parseInt(key, prefix.length(), key.length(), 10)] = now;
      if (++deleted == deletedNanos.length) {
        unsubscribe();
      }
    }
  }

  private Samples measure(Rig rig, double slotNanos) throws SQLException {
    Jedis admin = rig.redis().server().client();
    admin.configSet(EVENTS, "Eg");
    try (Jedis events = rig.redis().server().connect()) {
      var listener = CompletableFuture.runAsync(() -> events.subscribe(this, "__keyevent@0__:del"));
      CompletableFuture.anyOf(subscribed, listener).join();
      write(rig, slotNanos);
      rig.await(listener::isDone);
      listener.join();
    }
    admin.configSet(EVENTS, "");
    return Samples.of(
        IntStream.range(0, deletedNanos.length)
            .mapToDouble(n -> (deletedNanos[n] - committedNanos[n]) / 1e6)
            .toArray());
  }

  /**
   * Each row comes at a random moment of its slot, so that no poll can fall into step with them.
   */
  private void write(Rig rig, double slotNanos) throws SQLException {
    SplittableRandom random = new SplittableRandom();
    try (Connection writer = rig.database().begin();
        PreparedStatement insert =
            writer.prepareStatement("INSERT INTO " + rig.table() + " (cache_key) VALUES (?)")) {
      long start = System.nanoTime();
      for (int n = 0; n < committedNanos.length; n++) {
        long due = start + (long) ((n + random.nextDouble()) * slotNanos);
        LockSupport.parkNanos(due - System.nanoTime());
        insert.setString(1, prefix + n);
        insert.executeUpdate();
        committedNanos[n] = System.nanoTime();
        writer.commit();
      }
    }
  }
}
