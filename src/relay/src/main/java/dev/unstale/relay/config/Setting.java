package dev.unstale.relay.config;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The table of settings, from which flags, environment names, YAML names and help all come. */
public enum Setting {
  DATABASE_URL("URL", "", "PostgreSQL, as a postgres:// or JDBC URL."),
  DATABASE_PASSWORD("TEXT", "", "Replaces the password in the database URL."),
  REDIS_URL("URL", "", "Redis, as a redis://, redis+sentinel:// or redis+cluster:// URL."),
  REDIS_PASSWORD("TEXT", "", "Replaces the password in the Redis URL."),
  REDIS_CA_FILE("FILE", "", "PEM certificates to trust for Redis, in place of the JVM's."),
  TARGET("NAME", "default", "The name of this Redis among those that the outbox feeds."),
  KEY_PREFIX("TEXT", "", "Put before every key, for a framework that prefixes its keys."),
  ALLOWED_PREFIXES("LIST", "", "If set, a key that starts with none of these is a dead letter."),
  MAX_ATTEMPTS("N", "10", "Tries at a key that Redis refuses, before it is a dead letter."),
  RETENTION("TIME", "15m", "How long applied rows are kept, for repairs and replays."),
  AGAIN_DELAY("TIME", "2s", "When each eviction is repeated; 0 turns that off."),
  HTTP_ADDRESS("HOST", "127.0.0.1", "Where /metrics, /healthz and /readyz listen."),
  HTTP_PORT("PORT", "8080", "Their port; 0 takes any free one."),
  LOG_FORMAT("FORMAT", "plain", "The log's form: plain or json."),
  LOG_LEVEL("LEVEL", "info", "The least that is logged: debug, info, warn or error.");

  /** The name that gives the YAML file. It is no setting, since that file cannot hold it. */
  public static final String CONFIG = "config";

  static final String ENVIRONMENT_PREFIX = "UNSTALE_";

  private final String label;
  private final String defaultValue;
  private final String description;

  Setting(String label, String defaultValue, String description) {
    this.label = label;
    this.defaultValue = defaultValue;
    this.description = description;
  }

  /** Returns the name in YAML, which is also the flag without its dashes. */
  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns the name under which a secret is given as the path of a file that holds it. */
  public String fileKey() {
    return key() + "-file";
  }

  public boolean secret() {
    return name().endsWith("_URL") || name().endsWith("_PASSWORD");
  }

  public String label() {
    return label;
  }

  public String defaultValue() {
    return defaultValue;
  }

  public String description() {
    return description;
  }

  public static String environmentName(String key) {
    return ENVIRONMENT_PREFIX + key.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  static List<String> allKeys() {
    return Arrays.stream(values())
        .flatMap(
            each -> each.secret() ? Stream.of(each.key(), each.fileKey()) : Stream.of(each.key()))
        .toList();
  }
}
