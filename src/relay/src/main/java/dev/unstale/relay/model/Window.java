package dev.unstale.relay.model;

import java.util.ArrayList;
import java.util.List;

/**
 * The rows that committed between two positions.
 *
 * <p>Why no row is ever skipped: ids are handed out when a transaction first writes, not when it
 * commits, so a reader that remembered the highest id it had seen would pass over a slow commit. A
 * snapshot instead names every transaction that is still open. Each transaction is unfinished in
 * one position and finished in the next exactly once, so it falls in exactly one window, however
 * long it takes, and no other row waits for it. Finished transactions cannot change, so a window
 * can be read in pages, or again much later, and holds the same rows each time.
 */
public record Window(Position from, Position to) {

  /** Where to begin reading: the transactions that finished in this window. */
  public Cursor start() {
    List<Cursor.Range> ranges = new ArrayList<>();
    for (long txid : from.running()) {
      if (to.sees(txid)) {
        add(ranges, txid, txid + 1);
      }
    }
    long next = from.xmax();
    for (long stillRunning : to.running()) {
      if (stillRunning >= next) {
        add(ranges, next, stillRunning);
        next = stillRunning + 1;
      }
    }
    add(ranges, next, to.xmax());
    return new Cursor(ranges);
  }

  private static void add(List<Cursor.Range> ranges, long fromTxid, long beforeTxid) {
    if (fromTxid < beforeTxid) {
      ranges.add(new Cursor.Range(fromTxid, 0, beforeTxid));
    }
  }
}
