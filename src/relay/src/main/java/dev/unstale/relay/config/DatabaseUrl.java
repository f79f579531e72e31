package dev.unstale.relay.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.ServerUrl;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where PostgreSQL is, and how to log in to it.
 *
 * @param properties for the JDBC driver, with the user and password among them
 */
public record DatabaseUrl(List<Endpoint> hosts, String database, Map<String, String> properties) {
  private static final int DEFAULT_PORT = 5432;

  /** Parses a libpq or JDBC URL, or throws an {@link IllegalArgumentException} without secrets. */
  public static DatabaseUrl parse(String text) {
    ServerUrl url = ServerUrl.parse(text);
    if (!url.scheme().matches("jdbc:postgresql|postgres(ql)?(\\+\\w+)?")) {
      throw new IllegalArgumentException(
          "the scheme must be postgres, postgresql or jdbc:postgresql");
    }
    List<Endpoint> hosts = url.endpoints(DEFAULT_PORT);
    Map<String, String> properties = new HashMap<>();
    if (!url.user().isEmpty()) {
      properties.put("user", url.user());
    }
    if (url.password() != null) {
      properties.put("password", url.password());
    }
    properties.putAll(DriverProperties.from(url.parameters()));
    if (url.scheme().startsWith("jdbc:")) {
      properties.computeIfPresent("options", (name, options) -> options.replace('+', ' '));
    }
    String database = url.path().isEmpty() ? properties.getOrDefault("user", "") : url.path();
    if (database.isEmpty()) {
      throw new IllegalArgumentException("the URL names no database, as in postgres://HOST/DB");
    }
    return new DatabaseUrl(hosts, database, Map.copyOf(properties));
  }

  /** Returns this URL with a password that was kept apart from it. */
  DatabaseUrl withPassword(String password) {
    Map<String, String> replaced = new HashMap<>(properties);
    replaced.put("password", password);
    return new DatabaseUrl(hosts, database, Map.copyOf(replaced));
  }

  /** Returns a JDBC URL of the hosts and the database, and none of the properties. */
  public String jdbcUrl() {
    return "jdbc:postgresql://" + hostList() + "/" + URLEncoder.encode(database, UTF_8);
  }

  /** Returns the hosts and the database, for messages. */
  @Override
  public String toString() {
    return hostList() + "/" + database;
  }

  private String hostList() {
    return hosts.stream().map(Endpoint::toString).collect(joining(","));
  }
}
