package dev.unstale.bench.client;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Table;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Reads 64 cold keys at once, just after Redis has been killed or frozen. */
final class Outage {
  private static final int READERS = 64;
  private static final Duration LOAD = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final AtomicInteger loading = new AtomicInteger();
  private final AtomicInteger mostLoading = new AtomicInteger();
  private final AtomicLong longestNanos = new AtomicLong();

  private Outage() {}

  static void measure(Plan plan) {
    Table table =
        new Table(
            "Library",
            "Redis is",
            "Answered, of " + READERS,
            "Threw",
            "Still waiting after 3 s",
            "Slowest answer, ms",
            "Most loads at once");
    for (Library library :
        Library.chosen(plan, Library.BARE, Library.SPRING, Library.JETCACHE, Library.REDISSON)) {
      Report.progress("%s", library);
      new Outage().run(library, "stopped", RedisServer::kill, table);
      new Outage().run(library, "frozen", RedisServer::pause, table);
    }
    Report.heading("Redis stopped or frozen");
    table.print();
  }

  private void run(Library library, String state, Consumer<RedisServer> fault, Table table) {
    try (RedisServer redis = RedisServer.start();
        Instance instance =
            library.open(new Instance.Setup(redis.port(), "product", true, this::load, null))) {
      instance.get(-1L);
      fault.accept(redis);
      List<CompletableFuture<Long>> reads =
          LongStream.range(0, READERS)
              .mapToObj(key -> Threads.start(() -> timed(instance, key)))
              .toList();
      Threads.ends(CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new)), PATIENCE);
      long threw = reads.stream().filter(CompletableFuture::isCompletedExceptionally).count();
      long waiting = reads.stream().filter(read -> !read.isDone()).count();
      long answered = READERS - threw - waiting;
      Object slowest = answered == 0 ? "" : (Object) (longestNanos.get() / 1e6);
      table.row(library, state, answered, threw, waiting, slowest, mostLoading.get());
      redis.kill();
    }
  }

  private long timed(Instance instance, long key) {
    long start = System.nanoTime();
    Objects.requireNonNull(instance.get(key));
    return longestNanos.accumulateAndGet(System.nanoTime() - start, Math::max);
  }

  private String load(Long key) {
    if (key >= 0) {
      mostLoading.accumulateAndGet(loading.incrementAndGet(), Math::max);
      Threads.pause(LOAD);
      loading.decrementAndGet();
    }
    return "value";
  }
}
