package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Cursor;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Window;
import java.util.function.Consumer;

/**
 * Finds the evictions that are stuck behind a large window, so that they can go ahead of it. This
 * is best effort: their own turn still comes, and applies them again.
 */
final class Overtaking {
  private static final long EVERY_NANOS = 50_000_000;

  /** A window that ends sooner is not worth reading twice. */
  private static final long SLOW_WINDOW_NANOS = 1_000_000_000;

  private final Outbox outbox;
  private final long startNanos;
  private long lookedNanos;
  private Position seen;
  private Cursor later;
  private long readerTxid;

  Overtaking(Outbox outbox, Window window, long nowNanos) {
    this.outbox = outbox;
    this.startNanos = nowNanos;
    this.lookedNanos = nowNanos;
    this.seen = window.to();
    this.later = window.start();
  }

  /**
   * Offers a trickle of newer rows. While the reader of a slow window stays in one transaction, it
   * also offers the start of each later one.
   */
  void look(Cursor reader, long nowNanos, Consumer<Page> early) {
    if (nowNanos - lookedNanos < EVERY_NANOS) {
      return;
    }
    lookedNanos = nowNanos;
    Window newer = new Window(seen, outbox.snapshot());
    seen = newer.to();
    Page trickle = outbox.read(newer.start(), false);
    if (trickle.isLast()) {
      early.accept(trickle);
    }

    boolean stuck = reader.txid() == readerTxid && nowNanos - startNanos >= SLOW_WINDOW_NANOS;
    readerTxid = reader.txid();
    later = later.afterTransaction(readerTxid);
    if (stuck && !later.isAtEnd()) {
      Page page = outbox.read(later, false);
      later = page.rest().afterTransaction(page.rest().txid());
      early.accept(page);
    }
  }
}
