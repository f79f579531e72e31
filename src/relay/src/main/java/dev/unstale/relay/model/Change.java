package dev.unstale.relay.model;

/** A row that Redis must judge against what it holds, under its key there. */
public record Change(Kind kind, String key, Row row) {

  /** What to do if the row turns out to be the newest for its key. */
  public enum Kind {
    /** Store the value and raise the fence. */
    WRITE,
    /** A put that may have been overtaken: raise the fence, but delete. */
    RECHECK,
    /** A versioned eviction. */
    EVICT,
    /** A row for the Bloom filter under that key, which is the same however often it comes. */
    BLOOM
  }
}
