package dev.unstale.spring;

import static java.util.Objects.requireNonNull;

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
    this.callersCommit = signature.isAsync() ? Commit.ahead() : null;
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
    boolean elsewhere = !caller.equals(Thread.currentThread());
    if (callersCommit != null && elsewhere) {
      callersCommit.evictAfterwards(region, key);
    }
    if (region.evict(key) && (elsewhere || call.hasCommitted())) {
      // The change stands even if this thread's transaction is rolled back.
      requireNonNull(Commit.ahead()).evictAfterwards(region, key);
    }
  }

  /** Outside a transaction this precedes the change, and a reader could cache the old row again. */
  private void beforeInvocation(@Nullable String key) {
    boolean carried = region.evict(key);
    call.atEnd(
        () -> {
          if (!carried || callersCommit != null || call.hasCommitted()) {
            afterInvocation(key);
          }
        });
  }
}
