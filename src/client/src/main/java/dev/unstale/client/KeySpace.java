package dev.unstale.client;

import dev.unstale.protocol.RedisKeys;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Spells the keys and tags of one cache. */
final class KeySpace<K> {

  private static final int MAX_TAGS = 64;
  private static final Set<Class<?>> PLAIN_TYPES =
      Set.of(
          String.class,
          Character.class,
          Boolean.class,
          UUID.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class);

  private final String cachePrefix;
  private final RedisKeys redisKeys;
  private final Function<? super K, String> format;
  private final @Nullable Function<? super K, ? extends Collection<String>> tagsOf;
  private final List<String> ownTagAlone;

  KeySpace(
      String cache,
      String separator,
      RedisKeys redisKeys,
      Function<? super K, String> format,
      @Nullable Function<? super K, ? extends Collection<String>> tagsOf) {
    this.cachePrefix = Checks.evictable(cache + separator);
    this.redisKeys = redisKeys;
    this.format = format;
    this.tagsOf = tagsOf;
    this.ownTagAlone = List.of(tag("cache:" + cache));
    Checks.that(
        !cachePrefix.startsWith(RedisKeys.OWN) && !RedisKeys.OWN.startsWith(cachePrefix),
        "Keys that start with \"unstale:\" belong to Unstale. Give the cache another name.");
  }

  /** Only these types never change, and spell equal keys alike and unequal keys differently. */
  static String plainText(Object key) {
    if (key instanceof Enum<?> constant) {
      return constant.name();
    }
    if (PLAIN_TYPES.contains(key.getClass()) || key instanceof TemporalAccessor) {
      return key.toString();
    }
    throw new IllegalArgumentException(
        "A key of " + key.getClass() + " has no sure spelling. Give the cache a keyFormat.");
  }

  static String tag(String name) {
    Checks.that(!name.isEmpty(), "A tag must not be empty.");
    return Checks.evictable(RedisKeys.tag(name));
  }

  /** Starts every {@code cache_key} of this cache. */
  String cachePrefix() {
    return cachePrefix;
  }

  /** Starts every key of this cache in Redis. */
  String redisPrefix() {
    return redisKeys.data(cachePrefix);
  }

  String ownTag() {
    return ownTagAlone.get(0);
  }

  /** The key as an outbox row names it. */
  String cacheKey(K key) {
    String text = format.apply(Objects.requireNonNull(key, "A key must not be null"));
    return Checks.evictable(cachePrefix.concat(text));
  }

  Address<K> address(K key) {
    String name = redisKeys.data(cacheKey(key));
    if (tagsOf == null) {
      return new Address<>(key, name, ownTagAlone);
    }
    Collection<String> names = tagsOf.apply(key);
    Checks.that(names.size() <= MAX_TAGS, "A key must not have more than " + MAX_TAGS + " tags.");
    List<String> tags = new ArrayList<>(ownTagAlone);
    names.stream().distinct().sorted().map(KeySpace::tag).forEach(tags::add);
    return new Address<>(key, name, tags);
  }
}
