package dev.unstale.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.unstale.protocol.Credentials;
import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.RedisUrl;
import java.net.URLEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Boot's {@code spring.data.redis.*} settings, read without Spring Data on the class path. */
record DataRedisSettings(
    @Nullable String url,
    @DefaultValue("localhost") String host,
    @DefaultValue("6379") int port,
    @DefaultValue("0") int database,
    @DefaultValue("") String username,
    @DefaultValue("") String password,
    @DefaultValue Ssl ssl,
    @Nullable Sentinel sentinel,
    @Nullable Nodes cluster,
    @Nullable Nodes masterreplica) {

  record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {}

  record Sentinel(
      @DefaultValue("") String master,
      @DefaultValue List<String> nodes,
      @DefaultValue("") String username,
      @DefaultValue("") String password) {}

  record Nodes(@DefaultValue List<String> nodes) {}

  static DataRedisSettings of(Environment environment) {
    return Binder.get(environment).bindOrCreate("spring.data.redis", DataRedisSettings.class);
  }

  /** As in Boot, Sentinel goes before Cluster, and a URL replaces host, login and database. */
  String toUrl() {
    RedisUrl given = url == null ? null : RedisUrl.parse(url);
    Credentials login = given == null ? new Credentials(username, password) : given.credentials();
    int number = given == null ? database : given.database();
    boolean tls = isSslEnabled() || (given != null && given.tls());
    String scheme = tls ? "rediss" : "redis";
    String query = "?username=" + encode(login.user()) + "&password=" + encode(login.password());
    if (sentinel != null) {
      return "%s+sentinel://%s/%s/%s%s&sentinel_username=%s&sentinel_password=%s"
          .formatted(
              scheme,
              String.join(",", sentinel.nodes),
              encode(sentinel.master),
              number,
              query,
              encode(sentinel.username),
              encode(sentinel.password));
    }
    if (cluster != null && !cluster.nodes.isEmpty()) {
      return scheme + "+cluster://" + String.join(",", cluster.nodes) + query;
    }
    if (masterreplica != null) {
      throw new IllegalStateException(
          "spring.data.redis.masterreplica does not say which node is the primary. Set"
              + " unstale.redis-url to the relay's redis-url.");
    }
    Endpoint server = given == null ? new Endpoint(host, port) : given.endpoints().get(0);
    return scheme + "://" + server + "/" + number + query;
  }

  @Nullable String sslBundle() {
    return isSslEnabled() && StringUtils.hasLength(ssl.bundle) ? ssl.bundle : null;
  }

  /** Leaves out the passwords. */
  @Override
  public String toString() {
    return RedisUrl.parse(toUrl()).toString();
  }

  private boolean isSslEnabled() {
    return requireNonNullElse(ssl.enabled, StringUtils.hasText(ssl.bundle));
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
