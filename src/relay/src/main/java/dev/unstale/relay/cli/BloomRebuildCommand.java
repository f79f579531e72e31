package dev.unstale.relay.cli;

import dev.unstale.protocol.BloomHash;
import dev.unstale.protocol.BloomShape;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Output;
import dev.unstale.relay.cli.output.Page;
import dev.unstale.relay.cli.output.Progress;
import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.operator.BloomCatalog;
import dev.unstale.relay.postgres.operator.BloomItems;
import dev.unstale.relay.redis.operator.BloomDraft;
import dev.unstale.relay.redis.operator.StoredBlooms;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rebuild",
    description = "Build a Bloom filter from a query, and swap it in. No concurrent add is lost.",
    footer = {"", "Example:", "  unstale bloom rebuild products --query 'SELECT id FROM products'"})
final class BloomRebuildCommand implements Callable<Integer> {
  private static final int ROOM_TO_GROW = 2;
  private static final long MIN_CAPACITY = 100_000;

  /** The heap that everything but the bitmap needs. */
  private static final long SPARE_HEAP_BYTES = 24L << 20;

  @Mixin private Invocation invocation;
  @Mixin private Output output;

  @Parameters(paramLabel = "NAME", converter = BloomCommand.Name.class, description = "The filter.")
  private String name;

  @Option(
      names = "--query",
      required = true,
      paramLabel = "SQL",
      description = "Returns every item, in one column.")
  private String query;

  @Option(
      names = "--capacity",
      paramLabel = "ITEMS",
      description = "How many items to size it for. Default: twice the query's, at least 100000.")
  private @Nullable Long capacity;

  @Option(
      names = "--false-positives",
      paramLabel = "RATE",
      description = "Their rate when the filter is at its capacity. Default: 0.01.")
  private double falsePositiveRate = 0.01;

  private record Report(
      String name, long items, long capacity, long bytes, Duration elapsed, boolean fed) {}

  @Override
  public Integer call() {
    // Refuses bad options before a long count.
    shape(capacity == null ? MIN_CAPACITY : capacity);
    return invocation.withDatabase(
        database -> {
          try (RedisRouter redis = invocation.openRouter()) {
            Report report = rebuild(database, redis);
            output.print(report, page -> describe(report, page));
            return ExitCode.OK;
          }
        });
  }

  private Report rebuild(Database database, RedisRouter redis) {
    long startNanos = System.nanoTime();
    RedisKeys keys = invocation.keySpace().keys();
    BloomItems items = new BloomItems(database, query);
    boolean fed = new StoredBlooms(redis, keys).isFed(name);
    long expected = capacity == null ? items.count() : Progress.UNKNOWN;
    long room = capacity == null ? Math.max(MIN_CAPACITY, ROOM_TO_GROW * expected) : capacity;
    BloomShape shape = shape(room);
    byte[] bitmap = new byte[shape.bytes()];
    long added;
    try (BloomDraft draft = BloomDraft.begin(redis, keys, name, shape, room);
        Progress progress = output.progress("Reading items", expected)) {
      added =
          items.forEach(
              item -> {
                shape.add(BloomHash.of(item), bitmap);
                progress.add(1);
              });
      draft.publish(bitmap);
    }
    new BloomCatalog(database, keys.target()).recordBuild(name);
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    return new Report(name, added, room, shape.bytes(), elapsed, fed);
  }

  private BloomShape shape(long room) {
    BloomShape shape;
    try {
      shape = BloomShape.sized(room, falsePositiveRate);
    } catch (IllegalArgumentException e) {
      throw new BadSetting("Cannot size the filter: " + e.getMessage());
    }
    // Collectors keep up to a third of the heap for young objects.
    long heapBytes = shape.bytes() * 3L / 2 + SPARE_HEAP_BYTES;
    if (heapBytes > Runtime.getRuntime().maxMemory()) {
      throw new BadSetting(
          "The filter takes %s, too much for this heap. Set JAVA_TOOL_OPTIONS=-Xmx%sm"
              .formatted(Units.bytes(shape.bytes()), (heapBytes >> 20) * 5 / 4));
    }
    return shape;
  }

  private static void describe(Report report, Page page) {
    page.line(
        "Built %s from %s in %s. It has room for %s, and takes %s."
            .formatted(
                report.name(),
                Units.count(report.items(), "item"),
                Units.duration(report.elapsed()),
                Units.number(report.capacity()),
                Units.bytes(report.bytes())));
    if (report.items() > report.capacity()) {
      page.line(Page.Tone.WARNING, "Overfull:", "rebuild it with a larger --capacity, or none.");
    }
    if (!report.fed()) {
      page.line(
          Page.Tone.WARNING,
          "No relay",
          "is serving this target on this Redis. Start one, then see: unstale status");
    }
  }
}
