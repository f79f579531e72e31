package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Finds what keeps applied rows from being pruned, or pruned rows from being vacuumed. */
public final class SpaceHolders {

  /** The first three stop pruning, and the others stop vacuum. */
  public enum Kind {
    ABSENT_TARGET,
    OPEN_TRANSACTION,
    PREPARED_TRANSACTION,
    HELD_SNAPSHOT,
    STANDBY,
    REPLICATION_SLOT
  }

  /**
   * Something that has held space for over a minute.
   *
   * @param name of the target, slot or prepared transaction, or a backend's process id
   * @param age a lower bound
   */
  public record Holder(Kind kind, String name, String owner, Duration age) {}

  /**
   * A slot has no start time, and another role's is hidden without pg_read_all_stats. So ages also
   * come from the first milestone that the holder is older than. The text of a query is never read,
   * because it may hold a cached value.
   */
  private static final String OLDEST =
      """
      WITH holder (kind, name, owner, since, xid, xmin) AS (
        SELECT 'absent_target', name, '', applied_at, NULL::xid, NULL::xid FROM unstale.target
        UNION ALL
        SELECT CASE
            WHEN backend_xid IS NOT NULL THEN 'open_transaction'
            WHEN datname IS NULL THEN 'standby'
            ELSE 'held_snapshot'
          END,
          pid::text, concat_ws(', ', usename || coalesce('@' || datname, ''), nullif(application_name, ''), state),
          xact_start, backend_xid, CASE WHEN backend_xid IS NULL THEN backend_xmin END
        FROM pg_stat_activity
        WHERE pid <> pg_backend_pid() AND usename IS NOT NULL AND (backend_xid IS NOT NULL
          OR backend_xmin IS NOT NULL AND coalesce(datname = current_database(), true))
        UNION ALL
        SELECT 'prepared_transaction', gid, owner || '@' || database, prepared, transaction, NULL
        FROM pg_prepared_xacts
        UNION ALL
        SELECT 'replication_slot', slot_name, CASE WHEN active THEN 'active' ELSE 'inactive' END,
          NULL, NULL, xmin
        FROM pg_replication_slots WHERE xmin IS NOT NULL
      ), early AS MATERIALIZED (
        SELECT taken_at, age(xid(pg_snapshot_xmin(snapshot))) AS xmin_age,
          age(xid(pg_snapshot_xmax(snapshot))) AS xmax_age
        FROM unstale.milestone WHERE taken_at < now() - interval '1 minute'
        ORDER BY taken_at DESC LIMIT 2000
      ), dated AS (
        SELECT kind, name, owner, least(since, (
            SELECT min(taken_at) FROM early WHERE age(h.xid) > xmax_age OR age(h.xmin) > xmin_age
          )) AS since
        FROM (SELECT * FROM holder ORDER BY age(coalesce(xid, xmin)) DESC, since LIMIT 50) h
      )
      SELECT kind, name, owner, extract(epoch FROM now() - since) AS age_seconds
      FROM dated WHERE since < now() - interval '1 minute' ORDER BY since, name LIMIT 10
      """;

  private final Database database;

  public SpaceHolders(Database database) {
    this.database = database;
  }

  /** The oldest few. */
  public List<Holder> oldest() {
    return database.query(
        OLDEST,
        row ->
            new Holder(
                Kind.valueOf(row.getString("kind").toUpperCase(Locale.ROOT)),
                row.getString("name"),
                row.getString("owner"),
                Duration.ofSeconds(row.getLong("age_seconds"))));
  }
}
