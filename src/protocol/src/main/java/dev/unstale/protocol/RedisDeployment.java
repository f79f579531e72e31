package dev.unstale.protocol;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A standalone Redis, a Sentinel group or a Cluster, seen as a set of primaries. It is thread-safe,
 * and does no I/O until it is asked to.
 */
public final class RedisDeployment implements AutoCloseable {

  private final Dialer dialer;
  private final NodePools discoveryPools;
  private final Supplier<Topology> discovery;

  /**
   * Describes a deployment.
   *
   * @param caFile the PEM certificates to trust in place of the JVM's
   * @param readTimeout how long a read, or a write, may make no progress
   */
  public RedisDeployment(
      RedisUrl url, @Nullable Path caFile, Duration connectTimeout, Duration readTimeout) {
    this(
        new Dialer(url, caFile == null ? null : Tls.trusting(caFile), connectTimeout, readTimeout));
  }

  private RedisDeployment(Dialer dialer) {
    RedisUrl url = dialer.url();
    if (dialer.tls() != null && !url.tls()) {
      throw new IllegalArgumentException(
          "certificates are given, but " + url + " does not use TLS: start it with rediss");
    }
    this.dialer = dialer;
    this.discoveryPools =
        new NodePools(
            url.mode() == RedisUrl.Mode.SENTINEL ? dialer::sentinel : dialer::dataNode,
            dialer.readTimeout());
    this.discovery =
        switch (url.mode()) {
          case STANDALONE -> () -> Topology.single(url.endpoints().get(0));
          case SENTINEL -> new SentinelDiscovery(url, discoveryPools)::discover;
          case CLUSTER -> new ClusterDiscovery(url.endpoints(), discoveryPools)::discover;
        };
  }

  /** Describes a deployment whose TLS needs more than a CA file, such as a client certificate. */
  public static RedisDeployment withSslContext(
      RedisUrl url, @Nullable SSLContext tls, Duration connectTimeout, Duration readTimeout) {
    return new RedisDeployment(new Dialer(url, tls, connectTimeout, readTimeout));
  }

  public RedisUrl url() {
    return dialer.url();
  }

  /** Finds the primaries as they are now, or throws {@link RedisFailure}. */
  public Topology discover() {
    return discovery.get();
  }

  /**
   * Opens a connection that is logged in and on the URL's database. Throws {@link RedisFailure} if
   * it cannot, or if the server is not of the kind that the URL says.
   */
  public NodeConnection connect(Endpoint endpoint) {
    return dialer.dataNode(endpoint);
  }

  /** Closes the connections that discovery keeps, and none that {@link #connect} gave out. */
  @Override
  public void close() {
    discoveryPools.close();
  }

  Duration connectTimeout() {
    return dialer.connectTimeout();
  }

  Duration readTimeout() {
    return dialer.readTimeout();
  }
}
