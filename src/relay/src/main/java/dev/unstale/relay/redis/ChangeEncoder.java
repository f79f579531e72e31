package dev.unstale.relay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Script;
import dev.unstale.relay.model.Change;
import dev.unstale.relay.model.Row;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Spells a change as the seven arguments that {@code apply.lua} takes for it. */
final class ChangeEncoder {
  private static final long DEFAULT_TTL_MILLIS = Duration.ofHours(1).toMillis();
  private static final int DIGITS = 19;
  private static final byte[] NONE = {};
  private static final byte[] WRITE = bytes("write");
  private static final byte[] RECHECK = bytes("recheck");
  private static final byte[] EVICT = bytes("evict");

  private final boolean clustered;
  private final long retentionMillis;
  private final MessageDigest sha1 = Script.sha1();

  ChangeEncoder(boolean clustered, Duration retention) {
    this.clustered = clustered;
    this.retentionMillis = Math.max(1, retention.toMillis());
  }

  void encode(Change change, boolean mayWrite, List<byte[]> args) {
    Row row = change.row();
    byte[] value = mayWrite && change.kind() == Change.Kind.WRITE ? row.value() : null;
    boolean evicts = change.kind() == Change.Kind.EVICT;
    long ttlMillis = value == null ? 0 : jittered(row.ttlMillis());
    args.add(evicts ? EVICT : value == null ? RECHECK : WRITE);
    args.add(bytes(change.key()));
    args.add(bytes(RedisKeys.fence(change.key(), clustered)));
    // An eviction's fence is below every put of its version, so that such a put writes.
    args.add(evicts ? fence(row.version(), 0, "") : fence(row.version(), row.id(), digest(row)));
    args.add(bytes(Long.toString(ttlMillis + retentionMillis)));
    args.add(value == null ? NONE : value);
    args.add(bytes(Long.toString(ttlMillis)));
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** A value too large to read voids its version. */
  private String digest(Row put) {
    byte[] value = put.value();
    return value == null ? "-" : HexFormat.of().formatHex(sha1.digest(value));
  }

  private static byte[] fence(long version, long rowId, String digest) {
    return bytes(padded(version) + padded(rowId) + digest);
  }

  private static String padded(long number) {
    String digits = Long.toString(number);
    return "0".repeat(DIGITS - digits.length()) + digits;
  }

  /** Keys that were put together must not all expire together. */
  private static long jittered(long rowTtlMillis) {
    long millis = rowTtlMillis == Row.NO_TTL ? DEFAULT_TTL_MILLIS : Math.max(1, rowTtlMillis);
    return millis - ThreadLocalRandom.current().nextLong(millis / 10 + 1);
  }
}
