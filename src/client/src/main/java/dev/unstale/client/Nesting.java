package dev.unstale.client;

import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Knows which threads are inside a loader. What a loader reads from any cache is loaded afresh: a
 * hit could be older than its own lease, if a commit's eviction of the inner key is still on the
 * way, and what was built from that hit would then stay for its whole time to live.
 */
final class Nesting {

  private record Call(List<? extends Attempt<?, ?>> attempts, @Nullable Call outer) {
    List<String> names() {
      return attempts.stream().map(attempt -> attempt.address.name()).toList();
    }
  }

  @SuppressWarnings("ThreadLocalUsage") // Each client has its own, and an application has one.
  private final ThreadLocal<@Nullable Call> innermost = new ThreadLocal<>();

  boolean isInLoader() {
    return innermost.get() != null;
  }

  /** Calls the loader of these attempts. */
  <T extends @Nullable Object> T call(
      String cache, List<? extends Attempt<?, ?>> attempts, Callable<T> loader) throws Exception {
    Call call = new Call(attempts, innermost.get());
    if (repeats(call) > 1) {
      throw new IllegalStateException(
          "The loader of cache \"" + cache + "\" needs the key that it is loading.");
    }
    innermost.set(call);
    try {
      return loader.call();
    } finally {
      innermost.set(call.outer());
    }
  }

  /** One repeat may come with another loader, and so is no cycle yet. */
  private static int repeats(Call call) {
    int repeats = 0;
    for (Call outer = call.outer(); outer != null; outer = outer.outer()) {
      repeats += outer.names().equals(call.names()) ? 1 : 0;
    }
    return repeats;
  }
}
