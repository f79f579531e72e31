package dev.unstale.relay.postgres;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes up for changes to tracked tables that fire no trigger, such as a dropped partition. */
public final class TableWatch {
  private static final Logger LOG = LoggerFactory.getLogger(TableWatch.class);

  /** With thousands of partitions, looks still take at most a twentieth of one backend's time. */
  private static final int PAUSE_PER_LOOK = 20;

  /** As in {@link History}, the commit does not wait for a standby. */
  private static final String WATCH =
      "SELECT to_json(unstale.watch()) FROM set_config('synchronous_commit', 'off', true)";

  private final Sql database;
  private long dueNanos = System.nanoTime();

  public TableWatch(Sql database) {
    this.database = database;
  }

  public void lookIfDue() {
    long startNanos = System.nanoTime();
    if (startNanos - dueNanos < 0) {
      return;
    }
    for (String template : database.query(WATCH, row -> row.getString(1))) {
      LOG.info("Sweeping {}, whose table has changed in a way that fires no trigger", template);
    }
    long endNanos = System.nanoTime();
    dueNanos = endNanos + PAUSE_PER_LOOK * (endNanos - startNanos);
  }
}
