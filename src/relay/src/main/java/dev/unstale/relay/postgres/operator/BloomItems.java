package dev.unstale.relay.postgres.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.DatabaseFailure;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The items that an operator's query gives for a Bloom filter, spelled as {@code track} does. */
public final class BloomItems {
  private static final String TRACKER_SETTINGS =
      """
      SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
      SET LOCAL extra_float_digits = 1; SET LOCAL bytea_output = 'hex'; SET LOCAL lc_monetary = 'C'
      """;

  private static final String COUNT = "SELECT count(*) FROM (%s\n) q";
  private static final String BY_OUTPUT =
      "SELECT concat(item) FROM (%s\n) q (item) WHERE num_nulls(item) = 0";
  private static final String BY_CAST =
      "SELECT item::text FROM (%s\n) q (item) WHERE item IS NOT NULL";

  /** For these a cast gives "true" for "t", and drops padding. */
  private static final Set<String> SPELLED_BY_CAST = Set.of("bool", "bpchar");

  private final UserQuery count;
  private final UserQuery items;

  /** Checks the query without running it. */
  public BloomItems(Database database, String sql) {
    if (database.query("SELECT pg_is_in_recovery()", row -> row.getBoolean(1)).get(0)) {
      throw new DatabaseFailure("A standby may lack the newest rows. Point the URL at the primary");
    }
    UserQuery query = new UserQuery(database, sql, "item");
    boolean byCast = SPELLED_BY_CAST.contains(query.columnTypes().get(0));
    this.count = query.inside(COUNT, TRACKER_SETTINGS);
    this.items = query.inside(byCast ? BY_CAST : BY_OUTPUT, TRACKER_SETTINGS);
  }

  public long count() {
    AtomicLong rows = new AtomicLong();
    count.forEach(row -> rows.set(Long.parseLong(new String(row[0], UTF_8))));
    return rows.get();
  }

  /** Hands over each item as UTF-8, from a snapshot taken during this call, and counts them. */
  public long forEach(Consumer<byte[]> consumer) {
    return items.forEach(row -> consumer.accept(row[0]));
  }
}
