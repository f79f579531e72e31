package dev.unstale.relay.model;

import java.util.Locale;

/** What an outbox row asks for. */
public enum Op {
  EVICT,
  PUT,
  EVICT_PREFIX,
  EVICT_TEMPLATE,
  BLOOM_ADD,
  BLOOM_VOID;

  private final String sqlName = name().toLowerCase(Locale.ROOT);

  /** The op for a value of the outbox's {@code op} column. */
  public static Op of(String sqlName) {
    return valueOf(sqlName.toUpperCase(Locale.ROOT));
  }

  /** Its spelling in the outbox and in metrics. */
  public String sqlName() {
    return sqlName;
  }
}
