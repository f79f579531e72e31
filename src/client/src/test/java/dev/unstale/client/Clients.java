package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The clients of one test, each standing for a process, and a cache name of the test's own. */
final class Clients implements AfterEachCallback {

  private static final AtomicInteger TESTS = new AtomicInteger();

  final String name = "c" + TESTS.incrementAndGet();

  private final List<Unstale> open = new ArrayList<>();

  /** Patient with Redis, so that a busy machine is not taken for an outage. */
  static Unstale.Builder builder(String url) {
    return Unstale.builder().redisUrl(url).timeout(Waits.LONG).maxStaleness(Duration.ofHours(1));
  }

  Unstale start(Unstale.Builder builder) {
    Unstale unstale = builder.build();
    open.add(unstale);
    return unstale;
  }

  /** A client that has joined the stream, so that no first connection drops its L1. */
  Unstale connect(Unstale.Builder builder) {
    Unstale unstale = start(builder);
    Waits.eventually(() -> assertThat(unstale.status().streamConnected()).isTrue());
    return unstale;
  }

  /** The test's cache, in which nothing ends by time unless the test says so. */
  CacheBuilder<Object, String> cache(Unstale unstale) {
    return unstale
        .cache(name, Codec.utf8())
        .ttl(Duration.ofHours(1))
        .absentTtl(Duration.ofHours(1))
        .maxWait(Waits.LONG);
  }

  CacheBuilder<Object, String> cache(String url) {
    return cache(connect(builder(url)));
  }

  String key(long id) {
    return name + ":" + id;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    open.forEach(Unstale::close);
  }
}
