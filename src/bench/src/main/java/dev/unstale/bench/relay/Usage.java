package dev.unstale.bench.relay;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** What the operating system charges to a process and its children, from now on. */
final class Usage {
  private final ProcessHandle root;
  private final Map<ProcessHandle, Duration> before = new HashMap<>();
  private final long startNanos = System.nanoTime();

  Usage(long pid) {
    root = ProcessHandle.of(pid).orElseThrow();
    family().forEach(process -> before.put(process, cpu(process)));
  }

  static Usage ofPostgres(Rig rig) throws SQLException {
    try (Connection connection = rig.database().connect()) {
      int backend = connection.unwrap(PGConnection.class).getBackendPID();
      return new Usage(
          ProcessHandle.of(backend).flatMap(ProcessHandle::parent).orElseThrow().pid());
    }
  }

  /** The most memory that the process has ever had resident. Linux only. */
  static double peakResidentMegabytes(long pid) throws IOException {
    String status = Files.readString(Path.of("/proc/" + pid + "/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+) kB.*", "$1")) / 1_024.0;
  }

  /** Leaves out children that have ended, which are the benchmark's own connections. */
  double cpuSeconds() {
    return family()
        .map(process -> cpu(process).minus(before.getOrDefault(process, Duration.ZERO)))
        .mapToDouble(used -> Math.max(0, used.toNanos()) / 1e9)
        .sum();
  }

  double percentOfCore() {
    return 100 * cpuSeconds() * 1e9 / (System.nanoTime() - startNanos);
  }

  private Stream<ProcessHandle> family() {
    return Stream.concat(Stream.of(root), root.children());
  }

  private static Duration cpu(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }
}
