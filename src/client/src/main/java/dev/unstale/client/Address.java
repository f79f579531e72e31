package dev.unstale.client;

import java.util.List;
import java.util.function.Predicate;

/**
 * Where a key lives in Redis.
 *
 * @param name the data key
 * @param tags the keys of its tags: first the cache's own, then the others in order
 */
record Address<K>(K key, String name, List<String> tags) {

  /** Whether this holds for the data key or for the key of any tag. */
  boolean anyKey(Predicate<String> test) {
    for (String tag : tags) {
      if (test.test(tag)) {
        return true;
      }
    }
    return test.test(name);
  }

  boolean isUnder(List<String> prefixes) {
    for (String prefix : prefixes) {
      if (anyKey(each -> each.startsWith(prefix))) {
        return true;
      }
    }
    return false;
  }
}
