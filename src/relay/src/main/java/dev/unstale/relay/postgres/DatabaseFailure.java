package dev.unstale.relay.postgres;

import dev.unstale.relay.config.DatabaseUrl;
import java.io.IOException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;

/** PostgreSQL could not be reached, or refused a statement. The message gives the next move. */
public final class DatabaseFailure extends RuntimeException {
  static final String READ_ONLY = "25006";

  private static final long serialVersionUID = 1L;
  private static final Pattern ABOUT_TLS =
      Pattern.compile("support SSL|SSL root|could not be verified");
  private static final String LOCK_TIMEOUT = "55P03";
  private static final String IDLE_TIMEOUT = "25P03";
  private static final Set<String> NO_SCHEMA = Set.of("3F000", "42P01");

  /** Connection, rollback, resources, operator intervention and system errors. */
  private static final Set<String> PASSING_CLASSES = Set.of("08", "40", "53", "57", "58");

  private final String sqlState;

  /** A failure that waiting will not mend. */
  public DatabaseFailure(String message) {
    super(message);
    this.sqlState = "";
  }

  DatabaseFailure(DatabaseUrl url, SQLException cause) {
    super(describe(url, cause), cause);
    this.sqlState = stateOf(cause);
  }

  /** Returns PostgreSQL's five-character code, or nothing if there is none. */
  public String sqlState() {
    return sqlState;
  }

  /**
   * Tells an outage, which may pass by itself, from what needs a person: a wrong password, a
   * missing database, grant or schema, or a wrong statement.
   */
  public boolean isOutage() {
    return sqlState.equals(READ_ONLY)
        || sqlState.equals(LOCK_TIMEOUT)
        || sqlState.equals(IDLE_TIMEOUT)
        || PASSING_CLASSES.stream().anyMatch(sqlState::startsWith);
  }

  /** Tells whether the server or its schema has a version that this program cannot work with. */
  public boolean isWrongVersion() {
    return getCause() == null;
  }

  boolean isMissingSchema() {
    return NO_SCHEMA.contains(sqlState);
  }

  private static String stateOf(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "");
  }

  private static String describe(DatabaseUrl url, SQLException e) {
    String state = stateOf(e);
    String server = "PostgreSQL at " + url;
    String said = firstSentence(e);
    if (state.startsWith("08")
        && (e.getCause() instanceof SSLHandshakeException
            || ABOUT_TLS.matcher(String.valueOf(e.getMessage())).find())) {
      return "No TLS to "
          + server
          + ": "
          + said
          + ". Check sslmode, sslrootcert and the host name in the URL";
    }
    if (state.startsWith("28") || state.equals("08004")) {
      return server + " refused the login: " + said + ". Check the user and password";
    }
    if (state.startsWith("08") || state.startsWith("57P")) {
      return "Cannot reach " + server + ": " + said + ". Check that it is up, and the database URL";
    }
    if (NO_SCHEMA.contains(state) && said.contains("\"unstale")) {
      return server + " lacks Unstale's schema (" + said + "). Run: unstale migrate";
    }
    String role = url.properties().getOrDefault("user", "ROLE");
    return switch (state) {
      case "3D000" -> server + ": " + said + ". Create it, or correct the database URL";
      case "42501" ->
          server
              + ": "
              + said
              + ". As the database's owner, run unstale migrate and then: "
              + "SELECT unstale.grant_relay('"
              + role.replace("'", "''")
              + "')";
      case READ_ONLY -> server + " is read-only (" + said + "). Point the URL at the primary";
      case LOCK_TIMEOUT -> server + ": " + said + ". Another transaction holds it; try again";
      default -> server + ": " + said;
    };
  }

  /** The driver's message for a network failure is general; its cause says what happened. */
  private static String firstSentence(SQLException e) {
    Throwable cause = e.getCause();
    if (cause instanceof UnknownHostException) {
      return "unknown host";
    }
    Throwable source = cause instanceof IOException && cause.getMessage() != null ? cause : e;
    return String.valueOf(source.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceAll("^(ERROR|FATAL): |\\.$", "");
  }
}
