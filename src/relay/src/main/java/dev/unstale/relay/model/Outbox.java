package dev.unstale.relay.model;

/** The outbox as one term reads it. */
public interface Outbox extends AutoCloseable {

  /** The position now. Throws {@link Surprise} once the log id is no longer the term's. */
  Position snapshot();

  /** The next rows for this target; when repeating, only those that ask for it. */
  Page read(Cursor cursor, boolean repeating);

  @Override
  void close();
}
