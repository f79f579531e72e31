package dev.unstale.client;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.RedisUrl;
import dev.unstale.protocol.Tls;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLContext;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one Redis deployment, from which caches are built. An application needs one. It
 * is thread-safe, and starts even while Redis is down.
 *
 * <pre>{@code
 * try (Unstale unstale = Unstale.connect("redis://localhost:6379")) {
 *   UnstaleCache<Long, String> names = unstale.cache("product", Codec.utf8()).build(this::findName);
 *   Optional<String> name = names.get(42L);
 *   names.evict(connection, 42L);
 * }
 * }</pre>
 */
public final class Unstale implements AutoCloseable {

  /** The body of a transaction. */
  @FunctionalInterface
  public interface Work<T extends @Nullable Object> {

    /** Works on the connection, and neither commits nor closes it. */
    T run(Connection connection) throws SQLException;
  }

  private final Shared shared;
  private final RecentAdds recentAdds = new RecentAdds();

  private Unstale(Shared shared) {
    this.shared = shared;
  }

  /** Connects with the default settings. The URL is one that the relay would take. */
  public static Unstale connect(String redisUrl) {
    return builder().redisUrl(redisUrl).build();
  }

  /** Starts from the default settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Describes a cache, whose keys in Redis are {@code name:key}. */
  public <V> CacheBuilder<Object, V> cache(String name, Codec<V> codec) {
    return new CacheBuilder<>(shared, name, codec);
  }

  /** The Bloom filter of this name, whether or not it has been built yet. This does no I/O. */
  public BloomFilter bloom(String name) {
    return new BloomFilter(name, shared, recentAdds);
  }

  /** Evicts, in every cache, all that has this tag, once the connection's transaction commits. */
  public void evictTag(Connection connection, String tag) throws SQLException {
    Change change = new Change(KeySpace.tag(tag), true);
    Outbox.evict(connection, List.of(change.redisKey()));
    shared.ownWrites().wrote(connection, List.of(change), change);
  }

  /**
   * Runs work in a transaction, which is rolled back if the work throws. What it evicts is also
   * evicted directly after the commit, so that every thread of this process reads the write at
   * once. Nothing that this thread loads meanwhile is cached.
   */
  public <T extends @Nullable Object> T inTransaction(DataSource dataSource, Work<T> work)
      throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      return new ManagedTransaction(connection, shared.ownWrites()).run(work);
    }
  }

  /** How the client stands with Redis and the relay. It does no I/O. */
  public RedisStatus status() {
    return shared.status();
  }

  /** Stops the background threads and closes the connections to Redis. */
  @Override
  public void close() {
    shared.close();
  }

  /** The settings that all caches of one client share. */
  public static final class Builder {

    private @Nullable RedisUrl url;
    private String target = "default";
    private String keyPrefix = "";
    private Duration maxStaleness = Duration.ofSeconds(10);
    private Duration timeout = Duration.ofMillis(250);

    private @Nullable SSLContext tls;
    private LongSupplier nanoTime = System::nanoTime;

    private Builder() {}

    /** {@code redis://}, {@code redis+sentinel://} or {@code redis+cluster://}; rediss for TLS. */
    public Builder redisUrl(String url) {
      this.url = RedisUrl.parse(url);
      return this;
    }

    /** The relay's {@code target}. The default is {@code default}. */
    public Builder target(String target) {

      this.target = target;
      return this;
    }

    /** The relay's {@code key-prefix}, which it must equal. There is none by default. */
    public Builder keyPrefix(String keyPrefix) {

      this.keyPrefix = keyPrefix;
      return this;
    }

    /** No read returns a value that was replaced longer ago than this. The default is 10 s. */
    public Builder maxStaleness(Duration maxStaleness) {
      this.maxStaleness = Checks.positive("maxStaleness", maxStaleness);
      return this;
    }

    /** How long to wait for Redis before going to the loader. The default is 250 ms. */
    public Builder timeout(Duration timeout) {
      this.timeout = Checks.positive("timeout", timeout);
      return this;
    }

    /** Trusts the PEM certificates in this file in place of the JVM's. */
    public Builder caFile(Path caFile) {
      return sslContext(Tls.trusting(caFile));
    }

    /** For TLS that needs more than {@link #caFile}, such as a client certificate. */
    public Builder sslContext(SSLContext tls) {
      this.tls = Objects.requireNonNull(tls);
      return this;
    }

    Builder nanoTime(LongSupplier nanoTime) {
      this.nanoTime = nanoTime;
      return this;
    }

    /** Starts the client. It waits up to a second for Redis, and does not fail without it. */
    public Unstale build() {
      if (url == null) {
        throw new IllegalStateException("Unstale needs a Redis URL. Call redisUrl first.");
      }
      RedisKeys keys = new RedisKeys(target, keyPrefix);
      RedisRouter router =
          new RedisRouter(RedisDeployment.withSslContext(url, tls, timeout, timeout));
      Shared shared = Shared.wire(router, keys, maxStaleness, new Ticker(nanoTime));
      shared.stream().start();
      return new Unstale(shared);
    }
  }
}
