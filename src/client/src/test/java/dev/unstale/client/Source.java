package dev.unstale.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** A loader that counts its calls, and that a test can hold between its read and its return. */
final class Source implements Loader<Long, String> {

  /** Holds one load. */
  static final class Gate {
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> opened = new CompletableFuture<>();

    void awaitReached() {
      reached.orTimeout(Waits.LONG.toSeconds(), TimeUnit.SECONDS).join();
    }

    void open() {
      opened.complete(null);
    }
  }

  private final Loader<Long, String> rows;
  private final AtomicInteger loads = new AtomicInteger();
  private final AtomicReference<Gate> nextGate = new AtomicReference<>();

  Source(Loader<Long, String> rows) {
    this.rows = rows;
  }

  /** Every key has the value "v" and its number. */
  static Source numbered() {
    return new Source(id -> "v" + id);
  }

  Gate holdNextLoad() {
    Gate gate = new Gate();
    nextGate.set(gate);
    return gate;
  }

  int loads() {
    return loads.get();
  }

  @Override
  public String load(Long id) throws Exception {
    Gate gate = nextGate.getAndSet(null);
    loads.incrementAndGet();
    String value = rows.load(id);
    if (gate != null) {
      gate.reached.complete(null);
      gate.opened.get(Waits.LONG.toSeconds(), TimeUnit.SECONDS);
    }
    return value;
  }
}
