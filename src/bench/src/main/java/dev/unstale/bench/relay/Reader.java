package dev.unstale.bench.relay;

/** A contender: something that reads an outbox and deletes keys. */
enum Reader {
  UNSTALE("Unstale", 1_000_000),
  QUEUE("DELETE … SKIP LOCKED, tuned", 1_000_000),
  DEBEZIUM_TUNED("Debezium, tuned", 250_000),
  DEBEZIUM("Debezium, defaults", 250_000),
  POLLER("Textbook poller", 20_000),
  /** No reader at all: the benchmark sends the deletes itself. */
  FLOOR("Redis alone", 1_000_000);

  private final String title;
  private final int drainRows;

  Reader(String title, int drainRows) {
    this.title = title;
    this.drainRows = drainRows;
  }

  /** The size of its backlog; the slow ones get a few seconds' worth. */
  int drainRows() {
    return drainRows;
  }

  boolean drainsFewerRows() {
    return drainRows < UNSTALE.drainRows;
  }

  @Override
  public String toString() {
    return title;
  }
}
