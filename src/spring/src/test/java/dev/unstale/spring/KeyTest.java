package dev.unstale.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

class KeyTest {
  record Query(String text, Set<String> tags) {}

  enum Color {
    RED
  }

  /** Its text leaves out the tenant. */
  static final class Account {
    private final Object tenant;

    Account(Object tenant) {
      this.tenant = tenant;
    }

    @Override
    public String toString() {
      return "Account";
    }
  }

  static Stream<Object> keys() {
    return Stream.of(
        42L,
        "a b",
        1.5,
        Color.RED,
        new UUID(1, 2),
        List.of(1, 2),
        SimpleKey.EMPTY,
        new SimpleKey(7, "x", null),
        new SimpleKey(new int[] {1, 2}, List.of("a"), Map.of("k", 1)),
        new Query("q", Set.of("t")),
        new Account("a"));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void isSpelledAsSpringDataRedisSpellsIt(Object key) {
    // The factory is never started, so nothing connects.
    RedisCacheWriter writer =
        RedisCacheWriter.nonLockingRedisCacheWriter(new LettuceConnectionFactory());
    class Theirs extends RedisCache {
      Theirs() {
        super("product", writer, RedisCacheConfiguration.defaultCacheConfig());
      }

      String spell() {
        return createCacheKey(key);
      }
    }
    assertThat("product::" + Key.of(key).text()).isEqualTo(new Theirs().spell());
  }

  @Test
  void equalKeysAreSpelledAlikeWhateverTheirOrder() {
    Set<String> forwards = new LinkedHashSet<>(List.of("a", "b"));
    Set<String> backwards = new LinkedHashSet<>(List.of("b", "a"));
    assertThat(Key.of(backwards)).isEqualTo(Key.of(forwards));
    assertThat(Key.of(new Query("q", backwards))).isEqualTo(Key.of(new Query("q", forwards)));
    assertThat(Key.of(new SimpleKey(1, backwards)).text()).isEqualTo("SimpleKey [1, [a, b]]");
  }

  @Test
  void datesAreSpelledInFullAndInNoTimeZone() {
    assertThat(Key.of(LocalDate.of(2027, 1, 4)).text()).isEqualTo("2027-01-04");
    assertThat(Key.of(new Date(1)).text()).isEqualTo("1970-01-01T00:00:00.001Z");
  }

  @Test
  void keysWithTheSameTextDifferInTheirDigests() {
    Object[][] pairs = {
      {new SimpleKey("a, b", "c"), new SimpleKey("a", "b, c")},
      {new SimpleKey("null", 1), new SimpleKey(null, 1)},
      {List.of("a,b"), List.of("a", "b")},
      {new Account("a"), new Account("b")},
      {new Account(Set.of("a")), new Account(Set.of("b"))},
      {new Account(Map.of("k", 1)), new Account(Map.of("k", 2))},
      {new Account(new int[] {1}), new Account(new int[] {2})},
      {new Account(new Date(1)), new Account(new Date(2))},
      {new Account(null), new Account("")},
      {SimpleKey.EMPTY, "SimpleKey []"}
    };
    for (Object[] pair : pairs) {
      assertThat(Key.of(pair[0]).text()).isEqualTo(Key.of(pair[1]).text());
      assertThat(Key.of(pair[0]).digest()).isNotEqualTo(Key.of(pair[1]).digest());
    }
  }

  @Test
  void aKeyWhoseTextIsItsAddressIsRefused() {
    assertThatThrownBy(() -> Key.of(new SimpleKey(1, new Object())))
        .hasMessageContaining("holds a java.lang.Object");
  }
}
