package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.BloomFormat;
import dev.unstale.protocol.BloomShape;
import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Script;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * A Bloom filter under construction, which no reader asks.
 *
 * <p>The relay adds to a draft from the moment that it exists. So a query that starts
 * <em>after</em> {@link #begin} loses nothing: an item either committed before the query's
 * snapshot, or reaches the draft through the outbox. {@link #publish} merges the two with OR.
 */
public final class BloomDraft implements AutoCloseable {
  /** A rebuild renews its draft, so that one which was killed leaves nothing for long. */
  private static final Duration LIFETIME = Duration.ofMinutes(1);

  private static final Duration RENEW_EVERY = Duration.ofSeconds(2);

  private static final int CHUNK_BYTES = 256 * 1024;
  private static final Script STEP = Script.load(BloomDraft.class, "draft.lua");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final RedisRouter redis;
  private final RedisKeys keys;
  private final String name;
  private final BloomHeader header;
  private final Timer renewals = new Timer("bloom-draft", true);
  private int mergedBytes;

  private BloomDraft(RedisRouter redis, RedisKeys keys, String name, BloomHeader header) {
    this.redis = redis;
    this.keys = keys;
    this.name = name;
    this.header = header;
  }

  /** Creates an empty draft. It replaces any other of this name, whose rebuild will then fail. */
  public static BloomDraft begin(
      RedisRouter redis, RedisKeys keys, String name, BloomShape shape, long capacity) {
    String marker = marker(redis, keys, name);
    redis.call(marker, Command.of("HSETNX", marker, BloomFormat.TOKEN_FIELD, randomId()));
    BloomHeader header = new BloomHeader(shape, token(redis, marker), capacity, randomId());
    BloomDraft draft = new BloomDraft(redis, keys, name, header);
    draft.step("begin", 0, BloomShape.HEADER_BYTES + shape.bytes() - 1);
    draft.keepAlive();
    return draft;
  }

  /** Merges in the bits of the query's items, and swaps the draft for the filter. */
  public synchronized void publish(byte[] bitmap) {
    while (mergedBytes < bitmap.length) {
      int end = Math.min(mergedBytes + CHUNK_BYTES, bitmap.length);
      int first = BloomShape.HEADER_BYTES + mergedBytes;
      int last = BloomShape.HEADER_BYTES + end - 1;
      require(step("merge", end, first, last, Arrays.copyOfRange(bitmap, mergedBytes, end)));
      mergedBytes = end;
    }
    require(token(redis, marker(redis, keys, name)).equals(header.token()));
    require(step("publish", mergedBytes));
  }

  /** Deletes the draft, unless it was published or replaced. */
  @Override
  public void close() {
    renewals.cancel();
    tryStep("discard");
  }

  private void keepAlive() {
    TimerTask renewal =
        new TimerTask() {
          @Override
          public void run() {
            tryStep("renew");
          }
        };
    renewals.schedule(renewal, RENEW_EVERY.toMillis(), RENEW_EVERY.toMillis());
  }

  private synchronized void tryStep(String step) {
    try {
      step(step, mergedBytes);
    } catch (RedisFailure e) {
      LoggerFactory.getLogger(BloomDraft.class).debug("Cannot {} the draft", step, e);
    }
  }

  private boolean step(String step, int mergedAfter, Object... more) {
    String draft = keys.bloomDraft(name);
    List<String> used = List.of(draft, keys.bloom(name), draft + ":ours", draft + ":theirs");
    Object[] args =
        Stream.concat(
                Stream.of(
                    step, header.text(mergedBytes), header.text(mergedAfter), LIFETIME.toMillis()),
                Arrays.stream(more))
            .toArray();
    return Replies.number(redis.call(draft, Command.script(STEP, used, args))) == 1;
  }

  private void require(boolean intact) {
    if (!intact) {
      throw new RedisFailure(
          ("The half-built filter %s was lost: a newer rebuild took over, the relay voided it, or"
                  + " Redis lost data. Unless another rebuild is running, run this one again")
              .formatted(name));
    }
  }

  private static String marker(RedisRouter redis, RedisKeys keys, String name) {
    return keys.marker(redis.topology().primaryOf(keys.bloom(name)));
  }

  private static String token(RedisRouter redis, String marker) {
    Object token = redis.call(marker, Command.of("HGET", marker, BloomFormat.TOKEN_FIELD));
    return token == null ? "" : Replies.text(token);
  }

  private static String randomId() {
    return HexFormat.of().toHexDigits(RANDOM.nextLong());
  }
}
