package dev.unstale.relay.redis.operator;

import static java.util.stream.Collectors.toMap;

import dev.unstale.protocol.BloomFormat;
import dev.unstale.protocol.BloomShape;
import dev.unstale.protocol.Command;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Upto;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at the Bloom filters in Redis, and deletes them. */
public final class StoredBlooms {
  /** Bits are spread evenly, so the start of a filter speaks for the whole. */
  private static final int SAMPLE_BYTES = 1 << 20;

  /** The client's default maxStaleness. */
  private static final long FED_WITHIN_MILLIS = 10_000;

  /** How full a filter is. The items and the rate are estimated from the bits that are set. */
  public record Fill(long items, long capacity, double falsePositiveRate, long bytes) {}

  private final RedisRouter redis;
  private final RedisKeys keys;

  public StoredBlooms(RedisRouter redis, RedisKeys keys) {
    this.redis = redis;
    this.keys = keys;
  }

  /** Empty if the filter is missing or no longer counts. */
  public Optional<Fill> fill(String name) {
    String key = keys.bloom(name);
    Primary primary = redis.topology().primaryOf(key);
    int start = BloomShape.HEADER_BYTES;
    List<@Nullable Object> replies =
        redis.pipeline(
            key,
            List.of(
                Command.of("HGET", keys.marker(primary), BloomFormat.TOKEN_FIELD),
                Command.of("GETRANGE", key, 0, start - 1),
                Command.of("BITCOUNT", key, start, start + SAMPLE_BYTES - 1)));
    Object token = replies.get(0);
    return BloomHeader.parse(Replies.text(replies.get(1)))
        .filter(header -> token != null && header.token().equals(Replies.text(token)))
        .map(header -> fill(header, Replies.number(replies.get(2))));
  }

  /** The rate of each filter. One that is out of use lets every item through. */
  public Map<String, Double> falsePositiveRates(List<String> names) {
    return names.stream()
        .collect(toMap(name -> name, name -> fill(name).map(Fill::falsePositiveRate).orElse(1.0)));
  }

  /** Whether a relay has lately vouched for the primary that holds this filter. */
  public boolean isFed(String name) {
    String key = keys.upto(redis.topology().primaryOf(keys.bloom(name)));
    Object upto = redis.call(key, Command.of("GET", key));
    Object seconds = Replies.list(redis.call(key, Command.of("TIME"))).get(0);
    long nowMillis = Long.parseLong(Replies.text(seconds)) * 1000;
    return upto != null && nowMillis - Upto.parse(Replies.text(upto)).millis() <= FED_WITHIN_MILLIS;
  }

  /** Deletes a filter and its draft, and tells whether there was either. */
  public boolean drop(String name) {
    String key = keys.bloom(name);
    return Replies.number(redis.call(key, Command.of("UNLINK", key, keys.bloomDraft(name)))) > 0;
  }

  private static Fill fill(BloomHeader header, long bitsSet) {
    BloomShape shape = header.shape();
    double share = bitsSet / (8.0 * Math.min(SAMPLE_BYTES, shape.bytes()));
    return new Fill(
        shape.items(share), header.capacity(), shape.falsePositiveRate(share), shape.bytes());
  }
}
