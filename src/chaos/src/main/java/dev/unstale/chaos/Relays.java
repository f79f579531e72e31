package dev.unstale.chaos;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Three relays for one target, each with a fault proxy of its own before PostgreSQL. */
final class Relays implements AutoCloseable {
  private static final int COUNT = 3;

  /** Short enough for a long run to prune, and longer than Redis is ever sent back. */
  private static final String RETENTION = "--retention=90s";

  private final TestDatabase database;
  private final String redisUrl;
  private final Path logs;
  private final List<Relay> all;

  Relays(TestDatabase database, String redisUrl, Path logs) {
    this.database = database;
    this.redisUrl = redisUrl;
    this.logs = logs;
    all = IntStream.range(0, COUNT).mapToObj(Relay::new).toList();
    all.forEach(relay -> relay.process.awaitReady());
  }

  List<Relay> all() {
    return all;
  }

  /** One that believes it leads, or else any. */
  Relay leader(SplittableRandom random) {
    Relay any = all.get(random.nextInt(COUNT));
    return all.stream().filter(Relay::leads).findFirst().orElse(any);
  }

  @Override
  public void close() throws IOException {
    for (Relay relay : all) {
      relay.retire();
      relay.proxy.close();
      Files.writeString(logs.resolve("relay-" + relay.number + ".log"), relay.pastLogs);
    }
  }

  /** A relay and its successors. */
  final class Relay {
    private final int number;
    private final FaultProxy proxy = FaultProxy.to(database.port());
    private final StringBuilder pastLogs = new StringBuilder();
    private volatile RelayProcess process = start();
    private volatile boolean paused;

    private Relay(int number) {
      this.number = number;
    }

    FaultProxy proxy() {
      return proxy;
    }

    RelayProcess process() {
      return process;
    }

    void pauseFor(Duration duration) {
      paused = true;
      process.pause();
      Waiting.sleep(duration);
      process.resume();
      paused = false;
    }

    /** Kills the process, if it lives, and starts another without waiting for it. */
    void replace() {
      retire();
      process = start();
    }

    private RelayProcess start() {
      return RelayProcess.start(database.via(proxy.port()).url(), redisUrl, RETENTION);
    }

    private void retire() {
      pastLogs.append(process.log()).append("--- ended by the chaos run\n");
      process.close();
    }

    private boolean leads() {
      try {
        return !paused
            && process
                .get("/metrics")
                .body()
                .lines()
                .anyMatch(line -> line.matches("unstale_leader\\S* 1.*"));
      } catch (IllegalStateException notListeningYet) {
        return false;
      }
    }
  }
}
