package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Window;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the rows that Redis may have lost, in windows that the markers can each record. */
final class Repair {
  private final Function<Window, Reading> read;
  private final Backlog backlog;
  private final Position end;
  private final Position repeated;
  private @Nullable Checkpoint proven;
  private Reading reading;

  Repair(Function<Window, Reading> read, Ledger ledger, Recovery recovery, Position repeated) {
    this.read = read;
    this.backlog = new Backlog(ledger);
    this.end = recovery.repair().to();
    this.repeated = repeated;
    this.proven = recovery.proven();
    this.reading = readFrom(recovery.repair().from());
  }

  Reading reading() {
    return reading;
  }

  /** What the markers may say so far. */
  @Nullable Checkpoint proven() {
    return proven;
  }

  /** Called once a page has been applied. Returns whether the whole repair is complete. */
  boolean advance() {
    if (!reading.isFinished()) {
      return false;
    }
    Position reached = reading.window().to();
    if (!reached.isBefore(end)) {
      return true;
    }
    proven = new Checkpoint(reached, Position.older(repeated, reached));
    backlog.finished(reading);
    reading = readFrom(reached);
    return false;
  }

  private Reading readFrom(Position from) {
    Position milestone = backlog.endAfter(from);
    Position to = milestone == null ? end : Position.older(milestone, end);
    return read.apply(new Window(from, to));
  }
}
