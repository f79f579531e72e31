package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The decoded parts of {@code scheme://user:password@host:port,host:port/path?name=value}.
 *
 * <p>{@link java.net.URI} takes neither several hosts nor the unescaped passwords that people
 * paste. No error quotes the input: in a malformed URL any part of it may be the password.
 *
 * @param user empty if there is none
 * @param password null if no colon precedes the {@code @}
 * @param hosts as written; see {@link #endpoints}
 * @param path without its leading slash
 */
public record ServerUrl(
    String scheme,
    String user,
    @Nullable String password,
    String hosts,
    String path,
    Map<String, String> parameters) {
  private static final int MAX_CHARS = 16_384;
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+:]{0,30})://");
  private static final Pattern QUERY = Pattern.compile("\\?(?:[A-Za-z][\\w.-]*+=|\\z)");
  private static final Pattern HOST =
      Pattern.compile("(?:\\[([\\p{XDigit}.]*+:[\\w:.%-]++)]|([\\w.-]++))(?::(\\d{1,5}))?");

  /** Splits a URL, or throws {@link IllegalArgumentException}. */
  public static ServerUrl parse(String text) {
    if (text.length() > MAX_CHARS) {
      throw new IllegalArgumentException("the URL is longer than " + MAX_CHARS + " characters");
    }
    String url = text.strip();
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      throw new IllegalArgumentException("the URL does not start with a scheme and ://");
    }
    Matcher query = QUERY.matcher(url);
    int queryAt = query.find() ? query.start() : url.length();
    String body = url.substring(scheme.end(), queryAt);
    int at = body.lastIndexOf('@');
    String[] credentials = body.substring(0, Math.max(at, 0)).split(":", 2);
    String[] location = body.substring(at + 1).split("/", 2);
    String path = location.length > 1 ? location[1] : "";
    if (path.contains("?")) {
      throw malformedParameter();
    }
    return new ServerUrl(
        scheme.group(1).toLowerCase(Locale.ROOT),
        decode(credentials[0]),
        credentials.length > 1 ? decode(credentials[1]) : null,
        location[0],
        decode(path),
        parameters(url.substring(Math.min(queryAt + 1, url.length()))));
  }

  /** Returns the hosts, of which there is at least one. */
  public List<Endpoint> endpoints(int defaultPort) {
    return Arrays.stream(hosts.split(",", -1)).map(host -> endpoint(host, defaultPort)).toList();
  }

  @Override
  public String toString() {
    return scheme + "://...";
  }

  private static Endpoint endpoint(String text, int defaultPort) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      throw new IllegalArgumentException(
          text.isEmpty()
              ? "the URL names no host"
              : "a host is not written as name, name:port or [IPv6]:port"
                  + " (in a password, write ? as %3F)");
    }
    int port = host.group(3) == null ? defaultPort : Integer.parseInt(host.group(3));
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("a port must be between 1 and 65535");
    }
    return new Endpoint(
        host.group(1) == null ? host.group(2) : host.group(1).replace("%25", "%"), port);
  }

  private static Map<String, String> parameters(String query) {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (String pair : query.split("&", -1)) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        parameters.put(pair.substring(0, equals), decode(pair.substring(equals + 1)));
      } else if (!pair.isEmpty()) {
        throw malformedParameter();
      }
    }
    return Collections.unmodifiableMap(parameters);
  }

  private static IllegalArgumentException malformedParameter() {
    return new IllegalArgumentException(
        "a parameter is not written as name=value (in a password, write & as %26)");
  }

  private static String decode(String text) {
    try {
      // A plus sign means a space only in HTML forms.
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheInput) {
      throw new IllegalArgumentException(
          "a % is not followed by two hexadecimal digits (write % itself as %25)");
    }
  }
}
