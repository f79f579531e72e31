package dev.unstale.chaos;

import dev.unstale.testkit.JavaProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The processes that read through the Java client. */
final class Readers implements AutoCloseable {
  static final int COUNT = 3;

  private static final List<String> JVM =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx128m");

  private final List<JavaProcess> processes;
  private final Path logs;

  Readers(TestDatabase database, String redisUrl, SplittableRandom seeds, Path logs) {
    this.logs = logs;
    processes =
        seeds
            .longs(COUNT)
            .mapToObj(
                seed ->
                    JavaProcess.start(
                        JVM, Reader.class, database.jdbcUrl(), redisUrl, String.valueOf(seed)))
            .toList();
    processes.forEach(process -> process.awaitLog(Reader.READY));
  }

  JavaProcess any(SplittableRandom random) {
    return processes.get(random.nextInt(COUNT));
  }

  /** Has each process read every item one last time, and returns all that they ever read. */
  List<Read> finish() throws IOException {
    for (JavaProcess process : processes) {
      Files.createFile(process.folder().resolve(Reader.FINISH));
    }
    List<Read> reads = new ArrayList<>();
    for (JavaProcess process : processes) {
      int status = process.awaitExit();
      if (status != 0) {
        throw new IllegalStateException("A reader exited with " + status + ":\n" + process.log());
      }
      try (Stream<String> lines = Files.lines(process.folder().resolve(Reader.READS))) {
        lines.map(Read::parse).forEach(reads::add);
      }
    }
    return reads;
  }

  @Override
  public void close() throws IOException {
    for (int n = 0; n < COUNT; n++) {
      Files.writeString(logs.resolve("reader-" + n + ".log"), processes.get(n).log());
      processes.get(n).close();
    }
  }
}
