package dev.unstale.bench.client;

import dev.unstale.bench.harness.Plan;
import dev.unstale.bench.harness.Report;
import dev.unstale.bench.harness.Table;
import dev.unstale.testkit.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Forces the races that leave caches stale, between two instances that share only Redis. */
final class Races {
  private static final String STALE = "Stale after the fill race";
  private static final String WAITED = "Evictions that waited";
  private static final String MISSED = "Stale after a missed broadcast";
  private static final String LOADS = "Loads in a stampede";

  private static final int RACES = 200;
  private static final int BROADCASTS = 20;
  private static final int STAMPEDE_THREADS = 64;
  private static final Duration SLOW_LOAD = Duration.ofMillis(300);

  /** An eviction that takes longer than this, while the loader is held, is waiting for it. */
  private static final Duration PROMPT = Duration.ofMillis(500);

  /** How long a library has to hear of evictions, or to reconnect, before its reads count. */
  private static final Duration SETTLING = Duration.ofSeconds(3);

  private final Servers servers;
  private final Library library;
  private final Map<Long, String> rows = new ConcurrentHashMap<>();
  private volatile Runnable afterRead = () -> {};

  private Races(Servers servers, Library library) {
    this.servers = servers;
    this.library = library;
  }

  static void measure(Plan plan) {
    Table table =
        new Table(
            "Library",
            STALE + ", of " + plan.scaled(RACES),
            WAITED,
            MISSED + ", of " + BROADCASTS,
            LOADS);
    try (Servers servers = Servers.start()) {
      for (Library library : Library.all(plan)) {
        Report.progress("%s", library);
        new Races(servers, library).run(plan, table);
      }
    }
    Report.heading("Races");
    table.print();
  }

  private void run(Plan plan, Table table) {
    int port = servers.redis().port();
    try (FaultProxy proxy = FaultProxy.to(port);
        Instance reader = servers.open(library, proxy.port(), library.name(), this::load);
        Instance writer = servers.open(library, port, library.name(), this::load)) {
      writer.evict(-1L);
      int loads = stampede(-2L, reader, writer);

      List<Long> keys =
          LongStream.range(0, plan.scaled(RACES)).map(n -> BROADCASTS + n).boxed().toList();
      boolean waited = false;
      for (Long key : keys) {
        // One wait shows that it waits; the rest need not take the whole limit.
        waited |= race(key, reader, writer, waited ? Duration.ofMillis(2) : PROMPT);
      }
      long stale = staleOf(keys, reader);
      table.row(
          library, stale, waited ? "yes" : "no", missedBroadcast(reader, writer, proxy), loads);
    }
  }

  /** Holds the reader between its load and its store. Returns whether the eviction waited. */
  private boolean race(Long key, Instance reader, Instance writer, Duration patience) {
    CompletableFuture<Boolean> loaded = new CompletableFuture<>();
    CompletableFuture<Boolean> resume = new CompletableFuture<>();
    afterRead =
        () -> {
          loaded.complete(true);
          resume.join();
        };
    CompletableFuture<?> read = Threads.start(() -> String.valueOf(reader.get(key)));
    CompletableFuture.anyOf(loaded, read).join();
    afterRead = () -> {};
    CompletableFuture<?> write = Threads.start(() -> update(key, writer));
    boolean waited = !Threads.ends(write, patience);
    resume.complete(true);
    CompletableFuture.allOf(read, write).join();
    return waited;
  }

  private long missedBroadcast(Instance reader, Instance writer, FaultProxy proxy) {
    List<Long> keys = LongStream.range(0, BROADCASTS).boxed().toList();
    keys.forEach(reader::get);
    proxy.refuse();
    keys.forEach(key -> update(key, writer));
    proxy.heal();
    return staleOf(keys, reader);
  }

  private int stampede(Long key, Instance one, Instance other) {
    AtomicInteger loads = new AtomicInteger();
    afterRead =
        () -> {
          loads.incrementAndGet();
          Threads.pause(SLOW_LOAD);
        };
    IntStream.range(0, STAMPEDE_THREADS)
        .mapToObj(n -> Threads.start(() -> String.valueOf((n % 2 == 0 ? one : other).get(key))))
        .toList()
        .forEach(CompletableFuture::join);
    afterRead = () -> {};
    return loads.get();
  }

  private long staleOf(List<Long> keys, Instance reader) {
    long deadline = System.nanoTime() + SETTLING.toNanos();
    while (true) {
      long stale = keys.stream().filter(key -> !readsNew(reader, key)).count();
      if (stale == 0 || System.nanoTime() > deadline) {
        return stale;
      }
      Threads.pause(Duration.ofMillis(50));
    }
  }

  private static boolean readsNew(Instance reader, Long key) {
    try {
      return "new".equals(reader.get(key));
    } catch (RuntimeException stillReconnecting) {
      return false;
    }
  }

  private Long update(Long key, Instance writer) {
    rows.put(key, "new");
    writer.evict(key);
    return key;
  }

  private String load(Long key) {
    String value = rows.getOrDefault(key, "old");
    afterRead.run();
    return value;
  }
}
