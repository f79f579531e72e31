package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.model.Window;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One leader's unbroken run. Any exception ends it, and nothing is tried twice within it: the next
 * term finds out from the markers what has to be done again.
 */
final class Term {
  private static final Logger LOG = LoggerFactory.getLogger(Term.class);
  private static final long HEARTBEAT_NANOS = 250_000_000;
  private static final String HISTORY_GONE =
      "Redis went back to before the oldest retained row. Unstale's own entries are being voided;"
          + " keys that other code cached may be stale. Evict them, then run: unstale ack";

  /** What a step came to. */
  enum Step {
    IDLE,
    APPLIED,
    UNFINISHED
  }

  private record Saved(Checkpoint checkpoint, @Nullable Long takenNanos, boolean repairing) {}

  private final Context context;
  private final Lease lease;
  private final Outbox outbox;
  private final Markers markers;
  private final Sweeper sweeper;
  private final Repeats repeats;
  private final Batcher batcher;
  private final Applier applier;
  private final Backlog backlog;

  private Position applied;
  private @Nullable Long appliedNanos;
  private List<Long> upto = List.of();
  private @Nullable LiveWindow live;
  private @Nullable Repair repair;
  private @Nullable Reading again;
  private volatile boolean behind;
  private long markedNanos;
  private volatile Saved saved;

  /** Claims the markers, and lowers them to where this term takes up the work. */
  Term(Context context, Lease lease, Outbox outbox, Shards shards, String token) {
    this.context = context;
    this.lease = lease;
    this.outbox = outbox;
    this.markers = new Markers(shards, context.space().keys().stream(), lease.logId(), token);
    this.sweeper = new Sweeper(context, lease, shards);
    Recovery recovery = Recovery.plan(lease, markers.claim(lease));
    Checkpoint proven = recovery.proven() == null ? lease.checkpoint() : recovery.proven();
    this.repeats = new Repeats(context.againDelay(), proven.repeated());
    this.batcher = new Batcher(context.space(), context.retention());
    this.applier = new Applier(context, markers, sweeper, repeats, batcher);
    this.backlog = new Backlog(context.ledger());
    this.applied = lease.checkpoint().applied();
    this.saved = new Saved(lease.checkpoint(), null, true);

    recover(recovery);
    repeats.schedule(applied, repeats.repeated().isBefore(applied), context.nanos());
    heartbeat();
  }

  /** Does one bounded piece of each kind of work, new rows first. */
  Step step() {
    boolean anyRows = applyLive();
    applyRepair();
    behind = live != null;
    if (live == null) {
      applyAgain();
    } else {
      live.overtake(context.nanos(), page -> applier.deleteEarly(page, mark()));
    }
    boolean sweeping = sweeper.step();
    if (context.nanos() - markedNanos >= HEARTBEAT_NANOS) {
      heartbeat();
    }
    if (live != null || repair != null || again != null || sweeping || !backlog.isCleared()) {
      return Step.UNFINISHED;
    }
    return anyRows ? Step.APPLIED : Step.IDLE;
  }

  /** Tells the markers and the stream how far things stand. */
  void heartbeat() {
    markers.apply(Batch.EMPTY, mark(), () -> {});
    marked();
  }

  /** Renews the lease and saves what the markers already say. Any thread may call it. */
  synchronized void checkpoint() {
    Saved last = saved;
    Duration age =
        last.takenNanos == null ? null : Duration.ofNanos(context.nanos() - last.takenNanos);
    Ledger.Progress progress =
        new Ledger.Progress(last.checkpoint, age, last.repairing, markers.slots());
    if (!context.ledger().renew(lease, progress)) {
      throw new Surprise("The lease has been lost");
    }
  }

  /** Retries wait while a large window is open, or they would pile up into the next one. */
  void requeueDue() {
    if (!behind) {
      context.retries().requeueDue();
    }
  }

  private void recover(Recovery recovery) {
    if (recovery.historyGone()) {
      LOG.error(HISTORY_GONE);
      context.ledger().raiseAlarm(HISTORY_GONE);
      context.sweeps().request(List.of(Sweep.VOID));
    }
    if (recovery.needsRepair()) {
      LOG.info(
          recovery.proven() == null
              ? "Redis has no usable marker; repairing all retained rows"
              : "Redis went back in time; repairing the rows since");
      context.events().repairStarted();
      markers.startEpoch();
      repair =
          new Repair(
              rows -> read(rows, Pass.REPAIR), context.ledger(), recovery, repeats.repeated());
    }
    context.sweeps().reopenSince(recovery.repair().from());
    sweeper.beginPass(!recovery.needsRepair());
  }

  private boolean applyLive() {
    LiveWindow window = live == null ? nextWindow() : live;
    Work work = window.next();
    live = window.isComplete() ? null : window;
    // If the page then fails, the term ends before any of this is saved.
    if (window.isComplete()) {
      applied = window.end();
      backlog.finished(window.reading());
      upto = window.clocks();
      appliedNanos = upto.isEmpty() ? null : window.takenNanos();
      repeats.schedule(applied, window.hasRows(), context.nanos());
    }
    apply(work, window.reading());
    return window.hasRows();
  }

  private LiveWindow nextWindow() {
    long nowNanos = context.nanos();
    Position milestone = backlog.endAfter(applied);
    List<Long> clocks = milestone == null ? markers.clocks() : List.of();
    Position end = milestone == null ? outbox.snapshot() : milestone;
    return new LiveWindow(outbox, read(new Window(applied, end), Pass.LIVE), clocks, nowNanos);
  }

  private void applyRepair() {
    Repair current = repair;
    if (current != null) {
      Reading reading = current.reading();
      apply(reading.next(), reading);
      if (current.advance()) {
        repair = null;
        heartbeat();
        LOG.info("The repair is complete");
      }
    }
  }

  private void applyAgain() {
    Window due = again == null ? repeats.due(context.nanos()) : null;
    Reading reading = due == null ? again : read(due, Pass.AGAIN);
    if (reading != null) {
      apply(reading.next(), reading);
      again = reading.isFinished() ? null : reading;
      if (again == null) {
        repeats.finished(reading.window());
      }
    }
  }

  private Reading read(Window window, Pass pass) {
    return new Reading(outbox, batcher, window, pass);
  }

  private void apply(Work work, Reading from) {
    if (!work.page().isEmpty()) {
      applier.apply(work, this::mark, from::readAhead);
      marked();
    }
  }

  /** Until a repair is complete the markers follow it, and promise readers nothing new. */
  private Markers.Mark mark() {
    return repair == null
        ? new Markers.Mark(new Checkpoint(applied, repeats.repeated()), upto, sweeper.prefixes())
        : new Markers.Mark(repair.proven(), List.of(), sweeper.prefixes());
  }

  private void marked() {
    markedNanos = context.nanos();
    saved = new Saved(new Checkpoint(applied, repeats.repeated()), appliedNanos, repair != null);
  }
}
