package dev.unstale.bench.client;

import dev.unstale.client.Codec;
import dev.unstale.client.Unstale;
import dev.unstale.client.UnstaleCache;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Setup;

/** The client with its default settings. */
final class UnstaleInstance implements Instance {
  private final Setup setup;
  private final Unstale unstale;
  private final UnstaleCache<Long, String> cache;
  private @Nullable Connection connection;

  UnstaleInstance(Setup setup) {
    this.setup = setup;
    unstale = Unstale.connect(setup.redisUrl());
    cache =
        unstale
            .cache(setup.name(), Codec.utf8())
            .ttl(TTL)
            .l1MaxEntries(setup.l1() ? L1_ENTRIES : 0)
            .build(setup.loader()::apply);
  }

  @Override
  public @Nullable String get(Long key) {
    return cache.get(key).orElse(null);
  }

  /** In auto-commit mode this is an outbox row and then a direct eviction. */
  @Override
  public void evict(Long key) {
    try {
      if (connection == null) {
        connection = Objects.requireNonNull(setup.outbox()).connect();
      }
      cache.evict(connection, key);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    unstale.close();
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
