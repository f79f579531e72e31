package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Cursor;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Window;
import org.jspecify.annotations.Nullable;

/** A window being read page by page. */
final class Reading {
  private final Outbox outbox;
  private final Window window;
  private final boolean repeating;
  private Cursor cursor;
  private @Nullable Page ahead;
  private int pages;

  Reading(Outbox outbox, Window window, boolean repeating) {
    this.outbox = outbox;
    this.window = window;
    this.repeating = repeating;
    this.cursor = window.start();
  }

  Window window() {
    return window;
  }

  Page next() {
    readAhead();
    Page page = ahead == null ? Page.EMPTY : ahead;
    ahead = null;
    pages++;
    return page;
  }

  /** Lets PostgreSQL work on the next page while Redis works on the last. */
  void readAhead() {
    if (ahead == null && !cursor.isAtEnd()) {
      ahead = outbox.read(cursor, repeating);
      cursor = ahead.rest();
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
