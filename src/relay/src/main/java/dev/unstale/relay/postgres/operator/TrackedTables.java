package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code unstale.tracked}. */
public final class TrackedTables {

  /** One template of one table. Its problem and advice end with the fix. */
  public record Tracked(
      String table, String template, @Nullable String problem, @Nullable String advice) {}

  private static final String ALL =
      """
      SELECT coalesce(table_name::text, '(dropped table)') AS name, template, problem, advice
      FROM unstale.tracked ORDER BY 1, 2
      """;

  private final Database database;

  public TrackedTables(Database database) {
    this.database = database;
  }

  public List<Tracked> all() {
    return database.query(
        ALL,
        row ->
            new Tracked(
                row.getString("name"),
                row.getString("template"),
                row.getString("problem"),
                row.getString("advice")));
  }
}
