package dev.unstale.client;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * An exact count that needs no atomic instruction, which would be a large part of an L1 hit. The
 * first thread to reach a cell owns it, and any other that hashes there uses a shared adder.
 */
final class HitCounter {

  private static final int CELLS = 128;

  /** A cell is its owner's id and its count, alone in a cache line. */
  private static final int CELL_LONGS = 8;

  private final AtomicLongArray cells = new AtomicLongArray(CELLS * CELL_LONGS);
  private final LongAdder shared = new LongAdder();

  void increment() {
    long thread = Thread.currentThread().getId();
    int cell = (int) (thread & (CELLS - 1)) * CELL_LONGS;
    long owner = cells.getPlain(cell);
    if (owner == thread || (owner == 0 && cells.compareAndSet(cell, 0, thread))) {
      cells.setOpaque(cell + 1, cells.getPlain(cell + 1) + 1);
    } else {
      shared.increment();
    }
  }

  long sum() {
    return shared.sum()
        + IntStream.range(0, CELLS).mapToLong(n -> cells.get(n * CELL_LONGS + 1)).sum();
  }
}
