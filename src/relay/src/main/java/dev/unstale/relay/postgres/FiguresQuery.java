package dev.unstale.relay.postgres;

import dev.unstale.relay.model.TargetFigures;
import dev.unstale.relay.model.TargetFigures.Count;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Reads the figures that /metrics and {@code status} share. */
public final class FiguresQuery {
  private static final String FIGURES = "SELECT * FROM unstale.figures(?)";

  private final Sql database;

  public FiguresQuery(Sql database) {
    this.database = database;
  }

  /** A target that no relay has served yet has the whole outbox as its backlog. */
  public TargetFigures read(String target) {
    return database.query(FIGURES, FiguresQuery::figures, target).get(0);
  }

  private static TargetFigures figures(ResultSet row) throws SQLException {
    return new TargetFigures(
        count(row, "backlog"),
        Duration.of(row.getLong("lag_micros"), ChronoUnit.MICROS),
        count(row, "retries"),
        count(row, "dead_letters"),
        row.getLong("outbox_bytes"),
        row.getBoolean("alarmed"),
        row.getLong("broken_templates"));
  }

  private static Count count(ResultSet row, String column) throws SQLException {
    return new Count(row.getLong(column), row.getBoolean(column + "_estimated"));
  }
}
