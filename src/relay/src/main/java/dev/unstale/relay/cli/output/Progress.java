package dev.unstale.relay.cli.output;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.LongSupplier;

/** Shows how far long work has come: a bar on a terminal, and an occasional line in a log. */
public final class Progress implements AutoCloseable {

  /** The total of work whose size is not known, which gets a counter and no bar. */
  public static final long UNKNOWN = 0;

  private static final String ERASE_LINE = "\r\033[K";
  private static final int BAR_WIDTH = 24;
  private static final Duration TERMINAL_INTERVAL = Duration.ofMillis(100);
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(5);

  private final PrintWriter err;
  private final boolean terminal;
  private final LongSupplier nanoClock;
  private final String label;
  private final long total;
  private final long startNanos;
  private long drawnNanos;
  private long done;

  Progress(PrintWriter err, boolean terminal, LongSupplier nanoClock, String label, long total) {
    this.err = err;
    this.terminal = terminal;
    this.nanoClock = nanoClock;
    this.label = label;
    this.total = total;
    this.startNanos = nanoClock.getAsLong();
    this.drawnNanos = startNanos;
  }

  /** Counts some more items as done. */
  public void add(long items) {
    done += items;
    long now = nanoClock.getAsLong();
    if (now - drawnNanos >= (terminal ? TERMINAL_INTERVAL : LOG_INTERVAL).toNanos()) {
      drawnNanos = now;
      String line = line(now - startNanos);
      err.print(terminal ? ERASE_LINE + line : line + System.lineSeparator());
      err.flush();
    }
  }

  @Override
  public void close() {
    if (terminal && drawnNanos != startNanos) {
      err.print(ERASE_LINE);
      err.flush();
    }
  }

  private String line(long elapsedNanos) {
    String figures =
        Units.number(done) + " (" + Units.number(Math.round(done * 1e9 / elapsedNanos)) + "/s)";
    if (total == UNKNOWN) {
      return label + " " + figures;
    }
    long percent = Math.min(100, done * 100 / total);
    int filled = (int) (percent * BAR_WIDTH / 100);
    String bar = "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled);
    return label + " [" + bar + "] " + percent + "% " + figures;
  }
}
