package dev.unstale.relay.config;

import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.postgresql.PGProperty;

/**
 * Turns a URL's parameters, in libpq's spelling or the JDBC driver's, into the driver's properties.
 * The driver ignores what it does not know, so a misspelt sslmode would silently turn TLS off.
 */
final class DriverProperties {
  /** Prisma, Rails and Supabase put these in URLs. They concern only their own clients. */
  private static final Set<String> FOREIGN =
      Set.of(
          "schema",
          "pgbouncer",
          "connection_limit",
          "pool_timeout",
          "pool",
          "encoding",
          "client_encoding",
          "supa");

  private static final Map<String, String> SERVER_TYPES =
      Map.of("read-write", "primary", "primary", "primary", "any", "any");

  private static final Map<String, PGProperty> KNOWN =
      Arrays.stream(PGProperty.values())
          .filter(property -> !property.getName().startsWith("PG"))
          .collect(toMap(property -> fold(property.getName()), property -> property, (a, b) -> a));

  private DriverProperties() {}

  static Map<String, String> from(Map<String, String> parameters) {
    Map<String, String> properties = new HashMap<>();
    parameters.forEach(
        (name, value) -> {
          if (name.equals("target_session_attrs")) {
            require(SERVER_TYPES.containsKey(value), name + " must be read-write, primary or any");
            properties.put("targetServerType", SERVER_TYPES.get(value));
          } else if (!FOREIGN.contains(name)) {
            properties.put(checked(name, value).getName(), value);
          }
        });
    if (properties.remove("sslrootcert", "system")) {
      properties.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
      properties.put("sslmode", "verify-full");
    }
    // As libpq does. The driver would ignore the file, and accept any certificate.
    if (properties.containsKey("sslrootcert")
        && "require".equalsIgnoreCase(properties.get("sslmode"))) {
      properties.put("sslmode", "verify-ca");
    }
    return properties;
  }

  private static PGProperty checked(String name, String value) {
    require(
        !Set.of("host", "port", "dbname").contains(name),
        "write the server as postgres://HOST:PORT/DB; Unix sockets are not supported");
    PGProperty property = KNOWN.get(fold(name));
    if (property == null) {
      // The name is not quoted: after an unescaped & it would be a part of the password.
      List<String> names = KNOWN.values().stream().map(PGProperty::getName).sorted().toList();
      throw new IllegalArgumentException(
          "a parameter is unknown. Did you mean " + Spelling.nearest(name, names) + "?");
    }
    String[] choices =
        property == PGProperty.SSL ? new String[] {"true", "false"} : property.getChoices();
    if (choices != null) {
      require(
          Arrays.stream(choices).anyMatch(value::equalsIgnoreCase),
          property.getName() + " must be one of " + String.join(", ", choices));
    } else if (String.valueOf(property.getDefaultValue()).matches("-?\\d+")) {
      require(value.matches("-?\\d{1,9}"), property.getName() + " must be a whole number");
    }
    return property;
  }

  private static String fold(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
