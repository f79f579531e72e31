package dev.unstale.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.client.Codec;
import dev.unstale.client.LoadException;
import dev.unstale.client.OverloadedException;
import dev.unstale.client.Unstale;
import dev.unstale.client.UnstaleCache;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process that reads through the Java client and writes down every answer. */
public final class Reader {
  static final Duration MAX_STALENESS = Duration.ofSeconds(2);
  static final String READY = "Reading";
  static final String READS = "reads";
  static final String FINISH = "finish";

  private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
  private static final int THREADS = 3;
  private static final Duration PACE = Duration.ofMillis(4);
  private static final double SLOW_LOAD_SHARE = 0.02;
  private static final int MAX_SLOW_LOAD_MILLIS = 100;

  private final Items items;
  private final PrintWriter reads;
  private final UnstaleCache<Integer, String> filled;
  private final UnstaleCache<Integer, String> pushed;

  private Reader(Unstale unstale, Items items, PrintWriter reads) {
    this.items = items;
    this.reads = reads;
    // Nothing expires during a run, so that no TTL can hide a stale value.
    Duration ttl = Duration.ofHours(1);
    filled =
        unstale.cache(Item.FILLED, Codec.utf8()).ttl(ttl).l1Ttl(ttl.dividedBy(2)).build(this::load);
    pushed =
        unstale
            .cache(Item.PUSHED, Codec.utf8())
            .ttl(ttl)
            .l1Ttl(ttl.dividedBy(2))
            .pushed()
            .build(this::load);
  }

  /** Takes the JDBC URL, the Redis URL and a seed. */
  public static void main(String[] args) throws IOException {
    try (Items items = new Items(args[0], THREADS);
        Unstale unstale = Unstale.builder().redisUrl(args[1]).maxStaleness(MAX_STALENESS).build();
        PrintWriter reads = new PrintWriter(READS, UTF_8)) {
      new Reader(unstale, items, reads).run(new SplittableRandom(Long.parseLong(args[2])));
    }
  }

  private void run(SplittableRandom seeds) {
    try (Crew crew = new Crew()) {
      for (int n = 0; n < THREADS; n++) {
        SplittableRandom random = seeds.split();
        crew.repeat(() -> tryRead(Item.skewed(random)));
      }
      LOG.info(READY);
      while (!crew.isStopping() && !Files.exists(Path.of(FINISH))) {
        Waiting.sleep(Duration.ofMillis(100));
      }
      crew.finish();
    }
    Item.all().forEach(item -> read(item, true));
    LOG.info("Filled: {}", filled.stats());
    LOG.info("Pushed: {}", pushed.stats());
  }

  private void tryRead(Item item) {
    try {
      read(item, false);
    } catch (LoadException | OverloadedException e) {
      LOG.debug("No answer while PostgreSQL is down", e);
    }
    Waiting.sleep(PACE);
  }

  private void read(Item item, boolean isLast) {
    long start = System.currentTimeMillis();
    Value value =
        (item.isPushed() ? pushed : filled).get(item.id()).flatMap(Value::find).orElseThrow();
    reads.println(new Read(item, value, start, isLast).line());
  }

  private String load(Integer id) throws SQLException {
    long start = System.currentTimeMillis();
    long version = items.version(new Item(id));
    ThreadLocalRandom random = ThreadLocalRandom.current();
    if (random.nextDouble() < SLOW_LOAD_SHARE) {
      // Gives a writer time to replace what was just read.
      Waiting.sleep(Duration.ofMillis(random.nextInt(MAX_SLOW_LOAD_MILLIS)));
    }
    return new Value(version, System.currentTimeMillis() - start).toString();
  }
}
