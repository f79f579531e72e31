package dev.unstale.relay.postgres;

import dev.unstale.relay.config.DatabaseUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import org.postgresql.Driver;

/** Opens connections that keep no state on the server and never wait without a limit. */
final class DirectSource {
  static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(10);

  /** Short, since an attempt that went into a silent network delays the next one. */
  private static final Duration FIRST_ANSWER_TIMEOUT = Duration.ofSeconds(2);

  private final String jdbcUrl;
  private final Properties properties = new Properties();

  DirectSource(DatabaseUrl url, Duration socketTimeout) {
    jdbcUrl = url.jdbcUrl();
    set("ApplicationName", "unstale");
    set("connectTimeout", FIRST_ANSWER_TIMEOUT.toSeconds());
    set("sslResponseTimeout", FIRST_ANSWER_TIMEOUT.toMillis());
    set("loginTimeout", LOGIN_TIMEOUT.toSeconds());
    set("socketTimeout", Math.max(1, socketTimeout.toSeconds()));
    set("tcpKeepAlive", true);
    // For PgBouncer: no named statements, and the name goes in the startup packet, not in a SET.
    set("prepareThreshold", 0);
    set("assumeMinServerVersion", 13);
    if (url.hosts().size() > 1) {
      set("targetServerType", "preferPrimary");
      set("hostRecheckSeconds", 0);
    }
    properties.putAll(url.properties());
    // An error's detail quotes the failing row, with its cached value.
    set("logServerErrorDetail", false);
  }

  Connection open() throws SQLException {
    return new Driver().connect(jdbcUrl, properties);
  }

  private void set(String name, Object value) {
    properties.setProperty(name, value.toString());
  }
}
