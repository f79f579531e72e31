package dev.unstale.relay.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.StoredEntry;
import dev.unstale.relay.cli.output.Progress;
import dev.unstale.relay.postgres.operator.UserQuery;
import dev.unstale.relay.redis.operator.CachedValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One run of the query, in which each row is compared with Redis. */
final class Comparison implements CachedValues.Reader {

  private static final int MAX_BATCH_ROWS = 2000;
  private static final int MAX_BATCH_BYTES = 4 << 20;

  private final CachedValues redis;
  private final RedisKeys names;
  private final boolean json;
  private final BiConsumer<String, byte[]> mismatches;
  private final List<String> keys = new ArrayList<>();
  private final List<byte @Nullable []> expected = new ArrayList<>();
  private long batchBytes;
  private long rows;
  private long compared;
  private long otherTypes;

  /** A mismatch is handed over as the row's key, and all that Redis holds under it. */
  Comparison(
      CachedValues redis, RedisKeys names, boolean json, BiConsumer<String, byte[]> mismatches) {
    this.redis = redis;
    this.names = names;
    this.json = json;
    this.mismatches = mismatches;
  }

  /** Calls {@code onSnapshot} once the query has its snapshot, and before any look at Redis. */
  void run(UserQuery query, Progress progress, Runnable onSnapshot) {
    query.forEach(
        row -> {
          if (rows++ == 0) {
            onSnapshot.run();
          }
          add(row[0], row[1]);
          if (keys.size() == MAX_BATCH_ROWS || batchBytes >= MAX_BATCH_BYTES) {
            compareBatch(progress);
          }
        });
    compareBatch(progress);
  }

  long rows() {
    return rows;
  }

  long compared() {
    return compared;
  }

  long otherTypes() {
    return otherTypes;
  }

  @Override
  public void string(int index, byte[] cached) {
    StoredEntry entry = StoredEntry.parse(cached);
    if (entry != null && entry.kind() == StoredEntry.Kind.LEASE) {
      return;
    }
    compared++;
    byte[] value = cached;
    if (entry != null) {
      value = entry.kind() == StoredEntry.Kind.ABSENT ? null : entry.payload();
    }
    if (!same(expected.get(index), value)) {
      mismatches.accept(keys.get(index), cached);
    }
  }

  @Override
  public void otherType(int index) {
    if (expected.get(index) == null) {
      // It must not be cached at all, so there is nothing to compare.
      compared++;
      mismatches.accept(keys.get(index), new byte[0]);
    } else {
      otherTypes++;
    }
  }

  /** A null key is skipped, as {@code track} skips it. */
  private void add(byte @Nullable [] key, byte @Nullable [] value) {
    if (key != null) {
      keys.add(new String(key, UTF_8));
      expected.add(value);
      batchBytes += key.length + (value == null ? 0L : value.length);
    }
  }

  private void compareBatch(Progress progress) {
    redis.read(keys.stream().map(names::data).toList(), this);
    progress.add(keys.size());
    keys.clear();
    expected.clear();
    batchBytes = 0;
  }

  private boolean same(byte @Nullable [] one, byte @Nullable [] other) {
    return Arrays.equals(one, other)
        || (json && one != null && other != null && JsonValues.same(one, other));
  }
}
