package dev.unstale.relay.model;

import java.util.ArrayList;
import java.util.List;

/** What is left to read of a window, as ascending ranges of the outbox's index. */
public record Cursor(List<Range> ranges) {
  public static final Cursor END = new Cursor(List.of());

  /** The rows after {@code (fromTxid, afterId)} whose transaction is below {@code beforeTxid}. */
  public record Range(long fromTxid, long afterId, long beforeTxid) {}

  public boolean isAtEnd() {
    return ranges.isEmpty();
  }

  /** The transaction that this stands in; at the end, one that is later than any. */
  public long txid() {
    return isAtEnd() ? Long.MAX_VALUE - 1 : ranges.get(0).fromTxid;
  }

  /** What is left without this transaction and those before it. */
  public Cursor afterTransaction(long txid) {
    return after(txid + 1, 0);
  }

  /** What is left once this row has been read. */
  public Cursor after(long txid, long id) {
    List<Range> rest = new ArrayList<>();
    for (Range range : ranges) {
      if (range.beforeTxid > txid) {
        rest.add(range.fromTxid > txid ? range : new Range(txid, id, range.beforeTxid));
      }
    }
    return new Cursor(rest);
  }
}
