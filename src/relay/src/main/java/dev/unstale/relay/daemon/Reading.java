package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Cursor;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Window;
import org.jspecify.annotations.Nullable;

/** One pass over a window, page by page. */
final class Reading {
  private final Outbox outbox;
  private final Batcher batcher;
  private final Window window;
  private final Pass pass;
  private Cursor cursor;
  private @Nullable Work ahead;
  private int pages;

  Reading(Outbox outbox, Batcher batcher, Window window, Pass pass) {
    this.outbox = outbox;
    this.batcher = batcher;
    this.window = window;
    this.pass = pass;
    this.cursor = window.start();
  }

  /** The same window from its start. */
  Reading restartAs(Pass next) {
    return new Reading(outbox, batcher, window, next);
  }

  Window window() {
    return window;
  }

  Work next() {
    readAhead();
    Work work = ahead == null ? batcher.sort(Page.EMPTY, pass) : ahead;
    ahead = null;
    pages++;
    return work;
  }

  /** Gets the next page ready while Redis works on the last. */
  void readAhead() {
    if (ahead == null && !cursor.isAtEnd()) {
      ahead = batcher.sort(outbox.read(cursor, pass == Pass.AGAIN), pass);
      cursor = ahead.page().rest();
    }
  }

  /** What has not been fetched yet. */
  Cursor rest() {
    return cursor;
  }

  boolean isFinished() {
    return pages > 0 && ahead == null && cursor.isAtEnd();
  }

  boolean spansPages() {
    return pages > 1;
  }
}
