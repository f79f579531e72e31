package dev.unstale.client;

import dev.unstale.protocol.Replies;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a primary's TIME, between two readings of the local clock. It carries times from
 * either clock to the other, always erring towards the past, so no two wall clocks are compared.
 */
record RedisClock(long redisMillis, long sentAt, long receivedAt) {

  /** Stands in until the first reading, and is always old. */
  static final RedisClock UNREAD = new RedisClock(0, Ticker.NEVER, Ticker.NEVER);

  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long LIFE_NANOS = 1_000 * NANOS_PER_MILLI;

  /** Covers the rounding to milliseconds, and the clocks' drift during a reading's life. */
  private static final long SLACK_MILLIS = 2;

  private static final long FARTHEST_MILLIS = Duration.ofDays(20 * 365).toMillis();

  /** From the reply to TIME: seconds and microseconds. */
  static RedisClock of(@Nullable Object reply, long sentAt, long receivedAt) {
    List<?> time = Replies.list(reply);
    long seconds = Long.parseLong(Replies.text(time.get(0)));
    long micros = Long.parseLong(Replies.text(time.get(1)));
    return new RedisClock(seconds * 1_000 + micros / 1_000, sentAt, receivedAt);
  }

  boolean isOld(long now) {
    return now - sentAt > LIFE_NANOS;
  }

  /** The local time of a past moment. One that lies ahead came from another clock: it is NEVER. */
  long toLocal(long millis, long now) {
    if (millis <= redisMillis - FARTHEST_MILLIS || millis >= redisMillis + FARTHEST_MILLIS) {
      return Ticker.NEVER;
    }
    long local = sentAt + (millis - redisMillis - SLACK_MILLIS) * NANOS_PER_MILLI;
    return local > now ? Ticker.NEVER : local;
  }

  long toRedis(long local) {
    return redisMillis + Math.floorDiv(local - receivedAt, NANOS_PER_MILLI) - SLACK_MILLIS;
  }
}
