package dev.unstale.bench.client;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** JMH benchmarks of one read, over 1,024 keys whose values are 100 bytes of text. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the setup.
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Reads {
  private static final int KEYS = 1_024;
  private static final String VALUE = "v".repeat(100);

  /** One thread's place among the keys. */
  @State(Scope.Thread)
  public static class Cursor {
    int index = ThreadLocalRandom.current().nextInt(KEYS);
  }

  @Param public Library library;

  @Param("true")
  public boolean l1;

  @Param("0")
  public int redisPort;

  private final Long[] keys = LongStream.range(0, KEYS).boxed().toArray(Long[]::new);
  private final LongAdder loads = new LongAdder();
  private Instance instance;
  private final AtomicLong misses = new AtomicLong();

  /** Fills every level. */
  @Setup
  public void open() {
    instance = library.open(new Instance.Setup(redisPort, "product", l1, this::load, null));
    for (int pass = 0; pass < 2; pass++) {
      Arrays.stream(keys).forEach(instance::get);
    }
    loads.reset();
  }

  /**
   * Fails if hits were loaded or misses were not, since the score would then mean something else.
   */
  @TearDown
  public void close() {
    instance.close();
    if (loads.sum() != misses.get()) {
      throw new IllegalStateException(
          library + " loaded " + loads + " times in " + misses + " misses");
    }
  }

  /** A hit: in the process, or in Redis if L1 is off. */
  @Benchmark
  public @Nullable String hit(Cursor cursor) {
    return instance.get(keys[cursor.index++ & (KEYS - 1)]);
  }

  /** The same in no order: threads that walk the keys alike fall into step and share searches. */
  @Benchmark
  public @Nullable String scatteredHit() {
    return instance.get(keys[ThreadLocalRandom.current().nextInt(KEYS)]);
  }

  /** A key that is in neither level, with a loader that takes no time. */
  @Benchmark
  public @Nullable String missAndFill() {
    return instance.get(KEYS + misses.getAndIncrement());
  }

  private String load(Long key) {
    loads.increment();
    return VALUE;
  }
}
