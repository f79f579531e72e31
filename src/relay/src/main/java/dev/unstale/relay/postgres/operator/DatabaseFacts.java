package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.postgres.Database;
import java.util.List;

/** What {@code doctor} wants to know of PostgreSQL. */
public final class DatabaseFacts {

  /** The server, as this role sees it. */
  public record Server(
      String version,
      int majorVersion,
      String role,
      boolean superuser,
      boolean readOnly,
      boolean autovacuum) {}

  private static final String SERVER =
      """
      SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
        current_setting('server_version_num')::int / 10000 AS major_version,
        current_user AS role, current_setting('is_superuser')::boolean AS superuser,
        current_setting('transaction_read_only')::boolean AS read_only,
        current_setting('autovacuum')::boolean AS autovacuum
      """;

  /** What {@code grant_relay} gives, and the relay cannot do without. */
  private static final String MISSING_GRANTS =
      """
      SELECT privilege || ' on ' || relname
      FROM pg_class, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS privilege
      WHERE relnamespace = 'unstale'::regnamespace AND NOT has_table_privilege(oid, privilege)
        AND relname = ANY ('{outbox,log,live_log,target,milestone,pruned,retry,dead_letter,sweep,watched}')
      UNION ALL
      SELECT 'EXECUTE on ' || proname
      FROM pg_proc
      WHERE pronamespace = 'unstale'::regnamespace AND NOT has_function_privilege(oid, 'EXECUTE')
        AND proname = ANY ('{check_row,fingerprint,open_log,scan,read_keys,read_rows,prune,watch}')
      """;

  private final Database database;

  public DatabaseFacts(Database database) {
    this.database = database;
  }

  public Server server() {
    return database
        .query(
            SERVER,
            row ->
                new Server(
                    row.getString("version"),
                    row.getInt("major_version"),
                    row.getString("role"),
                    row.getBoolean("superuser"),
                    row.getBoolean("read_only"),
                    row.getBoolean("autovacuum")))
        .get(0);
  }

  /** Such as {@code DELETE on outbox}. */
  public List<String> missingGrants() {
    return database.query(MISSING_GRANTS, row -> row.getString(1));
  }
}
