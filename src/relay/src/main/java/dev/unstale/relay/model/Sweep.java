package dev.unstale.relay.model;

import java.util.Locale;

/** A job that deletes every key of some form. */
public record Sweep(Kind kind, String cacheKey) {

  /** Removes all that the relay and the Java client have cached. */
  public static final Sweep VOID = new Sweep(Kind.VOID, "");

  /** How {@code cacheKey} is read. */
  public enum Kind {
    EVICT_PREFIX,
    EVICT_TEMPLATE,
    VOID;

    public static Kind of(String sqlName) {
      return valueOf(sqlName.toUpperCase(Locale.ROOT));
    }

    public String sqlName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The sweep that a prefix or template row asks for. */
  public static Sweep of(Row row) {
    return new Sweep(Kind.of(row.op().sqlName()), row.cacheKey());
  }

  /** The row that asks for this prefix or template. */
  public Row toRow() {
    return Row.bare(Op.of(kind.sqlName()), cacheKey);
  }

  /** Whether a key has the form of this prefix or template. */
  public boolean covers(String key) {
    return kind == Kind.EVICT_TEMPLATE
        ? new Template(cacheKey).matches(key)
        : key.startsWith(cacheKey);
  }

  /** What every key that it deletes starts with, before any key prefix. */
  public String literalPrefix() {
    return kind == Kind.EVICT_TEMPLATE ? new Template(cacheKey).literalPrefix() : cacheKey;
  }
}
