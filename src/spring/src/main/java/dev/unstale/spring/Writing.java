package dev.unstale.spring;

import org.jspecify.annotations.Nullable;

/** A cache as one {@code @CacheEvict} or {@code @CachePut} of one call sees it. */
final class Writing extends SpringCache {
  private final Call call;
  private final Thread caller = Thread.currentThread();

  /**
   * The caller's transaction, if the eviction will come with a future, perhaps on another thread.
   */
  private final @Nullable Commit callersCommit;

  Writing(Region region, Call call, Signature signature) {
    super(region);
    this.call = call;
    this.callersCommit = signature.isAsync() ? region.evictions.currentCommit() : null;
  }

  @Override
  public void evict(Object key) {
    afterInvocation(Key.of(key).text());
  }

  @Override
  public void clear() {
    afterInvocation(null);
  }

  /** What Spring calls for {@code beforeInvocation}. */
  @Override
  public boolean evictIfPresent(Object key) {
    beforeInvocation(Key.of(key).text());
    return false;
  }

  @Override
  public boolean invalidate() {
    beforeInvocation(null);
    return false;
  }

  private void afterInvocation(@Nullable String key) {
    if (callersCommit != null && !caller.equals(Thread.currentThread())) {
      callersCommit.evictAfterwards(region.client, key);
    }
    region.evict(key);
  }

  /** Outside a transaction this precedes the change, and a reader could cache the old row again. */
  private void beforeInvocation(@Nullable String key) {
    if (!region.evict(key) || callersCommit != null) {
      call.atEnd(() -> afterInvocation(key));
    }
  }
}
