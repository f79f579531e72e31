package dev.unstale.relay.postgres.operator;

import dev.unstale.relay.model.Position;
import dev.unstale.relay.postgres.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the relays have recorded of each target, and what an operator may change of it. */
public final class Targets {

  /**
   * One Redis deployment that is fed from the outbox.
   *
   * @param leader null unless a relay holds the lease now
   * @param outage why a relay that is running now cannot use Redis
   * @param behind the age of its saved position
   */
  public record Target(
      String name,
      @Nullable String leader,
      long term,
      boolean repairing,
      @Nullable String outage,
      @Nullable String alarm,
      Duration behind,
      Duration retention,
      String keyPrefix) {

    /** Stands for a target that no relay has registered. */
    public static Target unserved(String name) {
      return new Target(name, null, 0, false, null, null, Duration.ZERO, Duration.ZERO, "");
    }

    /** Whether some relay is running for it, with or without Redis. */
    public boolean attended() {
      return leader != null || outage != null;
    }
  }

  /** How far a target has applied the outbox once, and twice. */
  public record Positions(Position applied, Position repeated) {}

  /** A relay rewrites its outage every second or so; an older one is that of a relay now gone. */
  private static final String ALL =
      """
      SELECT name, term, repairing, alarm, key_prefix,
        CASE WHEN lease_until > now() THEN leader END AS leader,
        CASE WHEN outage_seen_at > now() - interval '30 seconds' THEN outage END AS outage,
        extract(epoch FROM now() - applied_at) * 1000 AS behind_millis,
        extract(epoch FROM retention) * 1000 AS retention_millis
      FROM unstale.target ORDER BY name
      """;

  /**
   * After a restore the saved positions mean nothing, until a relay has opened the log and repaired
   * every row. See {@code unstale.open_log}.
   */
  private static final String POSITIONS =
      """
      SELECT applied::text, repeated::text FROM unstale.target, unstale.log
      WHERE name = ? AND NOT repairing AND log.xmin = xid(written_by)
      """;

  private static final String FORGET =
      "DELETE FROM unstale.target WHERE name = ? AND lease_until <= now()";

  /** An alarm that was raised since the operator read this one stays. */
  private static final String ACKNOWLEDGE =
      "UPDATE unstale.target SET alarm = NULL, alarm_raised_at = NULL WHERE name = ? AND alarm = ?";

  private final Database database;

  public Targets(Database database) {
    this.database = database;
  }

  public List<Target> all() {
    return database.query(ALL, Targets::read);
  }

  public Optional<Target> named(String name) {
    return all().stream().filter(target -> target.name().equals(name)).findAny();
  }

  /** Empty until a relay has registered the target, and while it repairs. */
  public Optional<Positions> positions(String name) {
    return database
        .query(
            POSITIONS,
            row ->
                new Positions(Position.parse(row.getString(1)), Position.parse(row.getString(2))),
            name)
        .stream()
        .findAny();
  }

  /** The position of a target that had applied everything. */
  public Position head() {
    return database
        .query("SELECT pg_current_snapshot()::text", row -> Position.parse(row.getString(1)))
        .get(0);
  }

  /** The time on the database's clock, which is the one that stamps its rows. */
  public Instant now() {
    return database.query("SELECT now()", row -> row.getTimestamp(1).toInstant()).get(0);
  }

  /** Deletes a target with its retries, dead letters and sweeps, unless a relay leads it. */
  public boolean forget(String name) {
    return LongTransaction.run(database, session -> session.update(FORGET, name) > 0);
  }

  /** Clears this alarm, and returns whether it still stood. */
  public boolean acknowledge(String name, String alarm) {
    return database.update(ACKNOWLEDGE, name, alarm) > 0;
  }

  private static Target read(ResultSet row) throws SQLException {
    return new Target(
        row.getString("name"),
        row.getString("leader"),
        row.getLong("term"),
        row.getBoolean("repairing"),
        row.getString("outage"),
        row.getString("alarm"),
        Duration.ofMillis(Math.max(0, row.getLong("behind_millis"))),
        Duration.ofMillis(row.getLong("retention_millis")),
        row.getString("key_prefix"));
  }
}
