package dev.unstale.bench.client;

import dev.unstale.bench.harness.Plan;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The contenders. Each has a plain text codec, and its best settings for speed and safety. */
public enum Library {
  UNSTALE("Unstale", UnstaleInstance::new),
  BARE("Caffeine and Jedis", BareInstance::new),
  SPRING("Spring Data Redis", setup -> new SpringInstance(setup, false)),
  SPRING_LOCKING("Spring Data Redis, locking", setup -> new SpringInstance(setup, true)),
  JETCACHE("JetCache", JetCacheInstance::new),
  REDISSON("Redisson, tuned", RedissonInstance::new);

  private final String title;

  @SuppressWarnings("ImmutableEnumChecker") // Constructors hold no state.
  private final Function<Instance.Setup, Instance> constructor;

  Library(String title, Function<Instance.Setup, Instance> constructor) {
    this.title = title;
    this.constructor = constructor;
  }

  static List<Library> chosen(Plan plan, Library... peers) {
    return Stream.concat(Stream.of(UNSTALE), plan.peers() ? Stream.of(peers) : Stream.empty())
        .toList();
  }

  static List<Library> all(Plan plan) {
    return plan.peers() ? List.of(values()) : List.of(UNSTALE);
  }

  Instance open(Instance.Setup setup) {
    return constructor.apply(setup);
  }

  @Override
  public String toString() {
    return title;
  }
}
