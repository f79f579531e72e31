package dev.unstale.client;

import java.time.Duration;

/**
 * What one cache has done since it was built. Counts are of keys unless they say otherwise.
 *
 * @param l1Hits reads answered in the process
 * @param l2Hits reads answered by Redis
 * @param absentHits those hits, at either level, that said "no such value"
 * @param misses reads that loaded, or shared another reader's load
 * @param loads calls of a loader that ended, whether well or not
 * @param loadFailures those calls that threw
 * @param loadTime the time that they took
 * @param waits reads that waited for another thread or process to load
 * @param refusedFills loaded values that were not cached, since an eviction had overtaken them
 * @param rejections loads that the bulkhead turned away
 * @param impossibleKeys reads that the key check or the Bloom filter turned away
 * @param refreshes loads of a key that still had a value to serve
 * @param staleServed reads that {@code staleIfError} saved
 * @param redisErrors round trips that failed, or that the breaker prevented
 * @param codecErrors values that could not be encoded or decoded
 * @param samples hits that were compared with the loader
 * @param staleReads those that were confirmed as stale
 * @param l1Size entries now in the process
 * @param redis the breaker and the stream, which all caches of one {@link Unstale} share
 */
public record CacheStats(
    long l1Hits,
    long l2Hits,
    long absentHits,
    long misses,
    long loads,
    long loadFailures,
    Duration loadTime,
    long waits,
    long refusedFills,
    long rejections,
    long impossibleKeys,
    long refreshes,
    long staleServed,
    long redisErrors,
    long codecErrors,
    long samples,
    long staleReads,
    long l1Size,
    RedisStatus redis) {}
