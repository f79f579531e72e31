package dev.unstale.protocol;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a Redis deployment is, and how to log in to it.
 *
 * @param endpoints the server, the sentinels, or some nodes of the Cluster
 * @param masterName empty unless the mode is Sentinel
 */
public record RedisUrl(
    Mode mode,
    boolean tls,
    List<Endpoint> endpoints,
    String masterName,
    int database,
    Credentials credentials,
    Credentials sentinelCredentials) {
  private static final Pattern SCHEME =
      Pattern.compile("(?:redis|valkey)(s?)(?:\\+(sentinel|cluster))?");

  /** The kinds of deployment, named as Redis's HELLO names them. */
  public enum Mode {
    STANDALONE("", "HOST:PORT"),
    SENTINEL("+sentinel", "HOST:PORT,HOST:PORT/MASTER"),
    CLUSTER("+cluster", "HOST:PORT,HOST:PORT");

    private final String suffix;
    private final String location;

    Mode(String suffix, String location) {
      this.suffix = suffix;
      this.location = location;
    }

    String scheme(boolean tls) {
      return (tls ? "rediss" : "redis") + suffix + "://";
    }

    String form(boolean tls) {
      return scheme(tls) + location;
    }
  }

  /** Parses a URL, or throws an {@link IllegalArgumentException} that quotes no part of it. */
  public static RedisUrl parse(String text) {
    ServerUrl url = ServerUrl.parse(text);
    Matcher scheme = SCHEME.matcher(url.scheme());
    require(
        scheme.matches(),
        "the scheme must be redis, redis+sentinel or redis+cluster, with rediss for TLS");
    Mode mode =
        Mode.valueOf(requireNonNullElse(scheme.group(2), "standalone").toUpperCase(Locale.ROOT));
    List<Endpoint> endpoints = url.endpoints(mode == Mode.SENTINEL ? 26_379 : 6379);
    require(
        mode != Mode.STANDALONE || endpoints.size() == 1,
        "several hosts need the scheme redis+sentinel or redis+cluster");

    String masterName = "";
    String database = url.path();
    if (mode == Mode.SENTINEL) {
      String[] path = url.path().split("/", 2);
      masterName = path[0];
      database = path.length > 1 ? path[1] : "";
      require(!masterName.isEmpty(), "the master's name is missing: " + mode.form(false));
    }

    Map<String, String> parameters = new HashMap<>(url.parameters());
    String password = url.password();
    // As in redis-cli, a lone word before the @ is the password.
    Credentials inline =
        password == null ? new Credentials("", url.user()) : new Credentials(url.user(), password);
    RedisUrl parsed =
        new RedisUrl(
            mode,
            !scheme.group(1).isEmpty(),
            endpoints,
            masterName,
            databaseNumber(take(parameters, "db", database)),
            new Credentials(
                take(parameters, "username", inline.user()),
                take(parameters, "password", inline.password())),
            new Credentials(
                take(parameters, "sentinel_username", ""),
                take(parameters, "sentinel_password", "")));
    require(
        take(parameters, "ssl_cert_reqs", "required").matches("(?i)(cert_)?required"),
        "certificates are always verified: drop ssl_cert_reqs, and give a private CA as a file");
    require(
        parameters.isEmpty(),
        "a parameter is unknown; the known ones are db, username, password, sentinel_username"
            + " and sentinel_password");
    require(mode != Mode.CLUSTER || parsed.database == 0, "a Cluster has only database 0");
    return parsed;
  }

  /** Returns this URL with a password that was kept apart from it. */
  public RedisUrl withPassword(String password) {
    Credentials replaced = new Credentials(credentials.user(), password);
    return new RedisUrl(mode, tls, endpoints, masterName, database, replaced, sentinelCredentials);
  }

  /** Returns the URL without its passwords. */
  @Override
  public String toString() {
    return mode.scheme(tls)
        + credentials
        + endpoints.stream().map(Endpoint::toString).collect(joining(","))
        + (masterName.isEmpty() ? "" : "/" + masterName)
        + (database == 0 ? "" : "/" + database);
  }

  private static int databaseNumber(String text) {
    require(text.matches("\\d{0,9}"), "the database must be a number, as in redis://HOST:PORT/1");
    return text.isEmpty() ? 0 : Integer.parseInt(text);
  }

  private static String take(Map<String, String> parameters, String name, String otherwise) {
    return requireNonNullElse(parameters.remove(name), otherwise);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
