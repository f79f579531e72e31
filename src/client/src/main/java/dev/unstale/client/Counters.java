package dev.unstale.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;

/** The live numbers behind {@link CacheStats}. */
final class Counters {

  final LongAdder l1Hits = new LongAdder();
  final LongAdder l2Hits = new LongAdder();
  final LongAdder absentHits = new LongAdder();
  final LongAdder misses = new LongAdder();
  final LongAdder loads = new LongAdder();
  final LongAdder loadFailures = new LongAdder();
  final LongAdder loadNanos = new LongAdder();
  final LongAdder waits = new LongAdder();
  final LongAdder refusedFills = new LongAdder();
  final LongAdder rejections = new LongAdder();
  final LongAdder impossibleKeys = new LongAdder();
  final LongAdder refreshes = new LongAdder();
  final LongAdder staleServed = new LongAdder();
  final LongAdder redisErrors = new LongAdder();
  final LongAdder codecErrors = new LongAdder();
  final LongAdder samples = new LongAdder();
  final LongAdder staleReads = new LongAdder();

  void hit(LongAdder level, Optional<?> value) {
    level.increment();
    if (value.isEmpty()) {
      absentHits.increment();
    }
  }

  CacheStats snapshot(long l1Size, RedisStatus redis) {
    return new CacheStats(
        l1Hits.sum(),
        l2Hits.sum(),
        absentHits.sum(),
        misses.sum(),
        loads.sum(),
        loadFailures.sum(),
        Duration.ofNanos(loadNanos.sum()),
        waits.sum(),
        refusedFills.sum(),
        rejections.sum(),
        impossibleKeys.sum(),
        refreshes.sum(),
        staleServed.sum(),
        redisErrors.sum(),
        codecErrors.sum(),
        samples.sum(),
        staleReads.sum(),
        l1Size,
        redis);
  }
}
