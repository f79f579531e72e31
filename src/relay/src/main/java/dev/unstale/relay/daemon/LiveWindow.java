package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Row;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The window of new rows that a term is working through. */
final class LiveWindow {
  private final Outbox outbox;
  private final List<Long> clocks;
  private final long takenNanos;
  private Reading reading;
  private @Nullable Overtaking overtaking;
  private boolean anyRows;
  private boolean anyPuts;
  private boolean complete;

  /** Redis's clocks are from before the window's end, or empty if that lies in the past. */
  LiveWindow(Outbox outbox, Reading reading, List<Long> clocks, long nowNanos) {
    this.outbox = outbox;
    this.clocks = clocks;
    this.takenNanos = nowNanos;
    this.reading = reading;
  }

  /**
   * Across pages an eviction can come before a put that it followed, or Redis can evict the fence
   * between two puts. Reading such a window once more, writing nothing, settles both.
   */
  Work next() {
    if (reading.isFinished()) {
      reading = reading.restartAs(Pass.CLOSING);
    }
    Work work = reading.next();
    Page page = work.page();
    if (overtaking == null && !page.isLast()) {
      overtaking = new Overtaking(outbox, reading.window(), takenNanos);
    }
    anyRows |= !page.isEmpty();
    for (Row row : page.rows()) {
      anyPuts |= row.op() == Op.PUT;
    }
    complete = page.isLast() && (work.pass() == Pass.CLOSING || !anyPuts || !reading.spansPages());
    return work;
  }

  /** Offers the pages that may go ahead of this window. */
  void overtake(long nowNanos, Consumer<Page> early) {
    if (overtaking != null) {
      overtaking.look(reading.rest(), nowNanos, early);
    }
  }

  /** Whether the last page ends the window. */
  boolean isComplete() {
    return complete;
  }

  boolean hasRows() {
    return anyRows;
  }

  Reading reading() {
    return reading;
  }

  Position end() {
    return reading.window().to();
  }

  List<Long> clocks() {
    return clocks;
  }

  long takenNanos() {
    return takenNanos;
  }
}
