package dev.unstale.relay.postgres;

import dev.unstale.relay.model.Backoff;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Refusal;
import dev.unstale.relay.model.Retries;
import dev.unstale.relay.model.Row;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refused keys in {@code unstale.retry} and {@code unstale.dead_letter}, one row for each key. */
public final class PostgresRetries implements Retries {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresRetries.class);
  private static final long WARN_EVERY_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** A key that is refused again costs the main loop far more than a good one. */
  private static final int MAX_REQUEUED = 1000;

  /** With no retry waiting, only another relay can have added one, so there is no hurry. */
  private static final long IDLE_LOOK_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final Long POSTPONED_MILLIS = 1000L;

  private static final String ANY_WAITING = "SELECT FROM unstale.retry WHERE target = ? LIMIT 1";

  private static final String RECORD =
      """
      WITH refused AS (
        SELECT ?::text AS target, op, cache_key, max(version) AS version, max(error) AS error,
          max(attempts) AS attempts, coalesce(min(failing_since), now()) AS failing_since,
          now() + min(delay_millis) * interval '1 millisecond' AS due_at,
          unstale.fingerprint(op, cache_key) AS fingerprint, bool_or(delay_millis IS NULL) AS dead
        FROM unnest(?::text[], ?::text[], ?::bigint[], ?::text[], ?::integer[],
          ?::timestamptz[], ?::bigint[])
          AS r (op, cache_key, version, error, attempts, failing_since, delay_millis)
        GROUP BY op, cache_key
      ), waiting AS (
        INSERT INTO unstale.retry AS old
          (target, op, cache_key, version, error, attempts, failing_since, due_at, fingerprint)
        SELECT target, op, cache_key, version, error, attempts, failing_since, due_at, fingerprint
        FROM refused WHERE NOT dead
        ON CONFLICT (target, fingerprint) DO UPDATE
        SET version = greatest(old.version, excluded.version), error = excluded.error,
          attempts = greatest(old.attempts, excluded.attempts), last_failed_at = now(),
          failing_since = least(old.failing_since, excluded.failing_since)
      )
      INSERT INTO unstale.dead_letter AS old
        (target, op, cache_key, version, error, attempts, failing_since, fingerprint)
      SELECT target, op, cache_key, version, error, attempts, failing_since, fingerprint
      FROM refused WHERE dead
      ON CONFLICT (target, fingerprint) DO UPDATE
      SET version = greatest(old.version, excluded.version), error = excluded.error,
        attempts = greatest(old.attempts, excluded.attempts), last_failed_at = now(),
        failing_since = least(old.failing_since, excluded.failing_since)
      """;

  private static final String REQUEUE_DUE =
      """
      WITH due AS (
        DELETE FROM unstale.retry
        WHERE id = ANY (ARRAY(
          SELECT id FROM unstale.retry WHERE target = ? AND due_at <= now()
          ORDER BY due_at LIMIT ? FOR UPDATE SKIP LOCKED))
        RETURNING *
      )
      INSERT INTO unstale.outbox (op, cache_key, version, target, attempts, failing_since, again)
      SELECT op, cache_key, version, target, attempts, failing_since, false FROM due
      """;

  private final Database database;
  private final String target;
  private final Backoff backoff;
  private final AtomicBoolean anyRecorded = new AtomicBoolean();
  private long nextWarningNanos = System.nanoTime();
  private volatile long nextLookNanos = System.nanoTime();

  public PostgresRetries(Database database, String target, Backoff backoff) {
    this.database = database;
    this.target = target;
    this.backoff = backoff;
  }

  @Override
  public void record(List<Refusal> refusals) {
    if (refusals.isEmpty()) {
      return;
    }
    List<Row> rows = refusals.stream().map(Refusal::row).toList();
    database.update(
        RECORD,
        target,
        rows.stream().map(PostgresRetries::retriedOp).toArray(String[]::new),
        rows.stream().map(Row::cacheKey).toArray(String[]::new),
        rows.stream().map(row -> row.isVersioned() ? row.version() : null).toArray(Long[]::new),
        refusals.stream().map(Refusal::error).toArray(String[]::new),
        refusals.stream().map(Refusal::attempts).toArray(Integer[]::new),
        rows.stream().map(Row::failingSince).toArray(String[]::new),
        refusals.stream().map(this::delayMillis).toArray(Long[]::new));
    anyRecorded.set(true);
    refusals.stream()
        .filter(refusal -> refusal.kind() != Refusal.Kind.POSTPONED)
        .findFirst()
        .ifPresent(this::warn);
  }

  @Override
  public void requeueDue() {
    if (!anyRecorded.getAndSet(false) && System.nanoTime() - nextLookNanos < 0) {
      return;
    }
    nextLookNanos = System.nanoTime() + IDLE_LOOK_NANOS;
    if (!database.query(ANY_WAITING, row -> true, target).isEmpty()) {
      nextLookNanos = System.nanoTime();
      database.update(REQUEUE_DUE, target, MAX_REQUEUED);
    }
  }

  private void warn(Refusal refusal) {
    if (System.nanoTime() - nextWarningNanos >= 0) {
      nextWarningNanos = System.nanoTime() + WARN_EVERY_NANOS;
      LOG.warn("Some keys were not evicted ({}). Run: unstale status", refusal.error());
    }
  }

  private @Nullable Long delayMillis(Refusal refusal) {
    return switch (refusal.kind()) {
      case POSTPONED -> POSTPONED_MILLIS;
      case REFUSED -> backoff.after(refusal.attempts()).map(Duration::toMillis).orElse(null);
      case FORBIDDEN -> null;
    };
  }

  /** By the time a put is retried it may have been overtaken, so it only evicts. */
  private static String retriedOp(Row row) {
    return (row.op() == Op.PUT ? Op.EVICT : row.op()).sqlName();
  }
}
