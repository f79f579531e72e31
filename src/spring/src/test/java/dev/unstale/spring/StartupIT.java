package dev.unstale.spring;

import static dev.unstale.spring.Application.Kind.JDBC_CACHE_OUTSIDE;
import static dev.unstale.spring.Application.onAnotherThread;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonParser;
import dev.unstale.client.Codec;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import redis.clients.jedis.Jedis;

/** Settings, checks at start-up, meters and health. */
class StartupIT {
  private static final String URL = "unstale.redis-url=" + Servers.REDIS.url();

  static class OwnCacheManager {
    @Bean
    CacheManager cacheManager() {
      return new ConcurrentMapCacheManager();
    }
  }

  static class TwoCacheManagers {
    @Bean
    @Primary
    CacheManager local() {
      return new ConcurrentMapCacheManager();
    }

    @CacheEvict(cacheNames = "product", cacheManager = "unstaleCacheManager", key = "#id")
    @Transactional
    public void change(long id, Runnable body) {
      body.run();
    }
  }

  static class TagsAsAnything {
    @Bean
    ValueCodecs codecs() {
      return type -> type == Object.class ? Codec.json(Shop.Tag.class) : null;
    }
  }

  static class ChangeAtStartUp {
    static final long ID = Servers.newProduct();

    ChangeAtStartUp(Shop shop) {
      shop.change(ID, () -> {});
    }
  }

  @Test
  void runsOnTheBootAndJedisThatTheBuildNames() {
    assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot.version"));
    assertThat(Jedis.class.getProtectionDomain().getCodeSource().getLocation().getPath())
        .endsWith("jedis-" + System.getProperty("jedis.version") + ".jar");
  }

  @Test
  void aMissingSchemaNamesTheCommand() {
    TestDatabase empty = PostgresServer.shared().createDatabase();
    assertThatThrownBy(() -> failing("spring.datasource.url=" + empty.jdbcUrl()).run())
        .hasMessageContaining("Run: unstale migrate");
  }

  @Test
  void aMissingGrantNamesTheCommandAndTheRole() {
    TestDatabase stranger = Servers.OWNER.createRole();
    assertThatThrownBy(() -> failing("spring.datasource.url=" + stranger.jdbcUrl()).run())
        .hasMessageContaining(
            "SELECT unstale.grant_writer('" + stranger.queryString("SELECT current_user") + "')");
  }

  @Test
  void aBadOrMisspeltSettingStopsStartUp() {
    assertThatThrownBy(() -> failing("unstale.caches.product.ttl=0s").run())
        .hasStackTraceContaining("The settings of \"product\"");
    assertThatThrownBy(() -> failing("unstale.caches.product.tll=1s").run())
        .hasStackTraceContaining("unstale.caches.product.tll");
    assertThatThrownBy(() -> failing("unstale.ssl-bundle=private").run())
        .hasStackTraceContaining("Use a rediss URL");
  }

  @Test
  void anotherCacheManagerStopsStartUpUnlessUnstaleIsOff() {
    assertThatThrownBy(() -> failing().sources(OwnCacheManager.class).run())
        .hasStackTraceContaining("a CacheManager of its own: cacheManager");
    try (Application app = Application.start(JDBC_CACHE_OUTSIDE, URL, "spring.cache.type=none")) {
      assertThat(app.bean(CacheManager.class)).isInstanceOf(NoOpCacheManager.class);
    }
  }

  @Test
  void aPrimaryCacheManagerStillEvictsAfterTheCommit() {
    try (Application app =
        new Application(
            Application.describe(JDBC_CACHE_OUTSIDE)
                .sources(TwoCacheManagers.class)
                .properties(URL)
                .run())) {
      long id = Servers.newProduct();
      TransactionSynchronization reader =
          new TransactionSynchronization() {
            @Override
            public void beforeCompletion() {
              onAnotherThread(() -> app.name(id));
            }
          };
      app.shop.change(
          id,
          () -> {
            app.write(id, "new");
            TransactionSynchronizationManager.registerSynchronization(reader);
          });
      assertThat(app.name(id)).isEqualTo("new");
      assertThat(Servers.outboxRows(id)).isZero();

      app.bean(TwoCacheManagers.class).change(id, () -> app.write(id, "newer"));
      assertThat(Servers.wasEvictedByItsWriter(id)).isTrue();
    }
  }

  @Test
  void springsOwnSettingsCarryOverAndAnOutageLeavesTheApplicationUp() throws Exception {
    try (RedisServer redis = RedisServer.start();
        Application app = startWebApplication(redis)) {
      assertThat(Servers.outboxRows("shop:product::" + ChangeAtStartUp.ID)).isOne();
      long id = Servers.newProduct();
      app.shop.nameInBoth(id, () -> "first");
      assertThat(app.cached(id)).isEqualTo("first");
      redis.client().select(2);
      assertThat(redis.client().ttl("shop:product::" + id)).isBetween(3_000L, 3_600L);
      assertThat(redis.client().ttl("shop:listing::" + id)).isBetween(400L, 600L);
      assertThat(meter(app, "cache.gets?tag=name:product&tag=result:hit")).isOne();
      assertThat(meter(app, "cache.gets?tag=cache:product&tag=result:miss")).isOne();
      assertThat(meter(app, "cache.puts?tag=cache.manager:unstale")).isEqualTo(2);

      Shop.Tag tag = new Shop.Tag("own codec", Instant.EPOCH);
      app.shop.anything(-id, () -> tag);
      assertThat(app.shop.anything(-id, () -> "loaded")).isEqualTo(tag);

      redis.kill();
      app.shop.change(id, () -> app.write(id, "new"));
      assertThat(app.name(id)).isEqualTo("new");
      Servers.eventually(() -> get(app, "health/unstale").contains("disconnected"));
      assertThat(get(app, "health/unstale")).contains("\"status\":\"UP\"");
      assertThat(meter(app, "unstale.cache.errors?tag=cause:redis")).isPositive();
    }
  }

  @Test
  void theIdeIsToldOfTheSettings() throws IOException {
    URL starter = UnstaleProperties.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader alone = new URLClassLoader(new URL[] {starter}, null);
        InputStream metadata =
            alone.getResourceAsStream("META-INF/spring-configuration-metadata.json")) {
      assertThat(new String(metadata.readAllBytes(), UTF_8))
          .contains("unstale.redis-url", "unstale.defaults.ttl", "How long a value lives in Redis");
    }
  }

  private static Application startWebApplication(RedisServer redis) {
    redis.client().aclSetUser("shop", "on", ">p@ss+w/rd? %", "~*", "+@all");
    return new Application(
        Application.describe(JDBC_CACHE_OUTSIDE)
            .sources(TagsAsAnything.class, ChangeAtStartUp.class)
            .properties(
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                "management.endpoints.web.exposure.include=health,metrics",
                "management.endpoint.health.show-details=always",
                "spring.data.redis.host=127.0.0.1",
                "spring.data.redis.port=" + redis.port(),
                "spring.data.redis.database=2",
                "spring.data.redis.username=shop",
                "spring.data.redis.password=p@ss+w/rd? %",
                "spring.cache.redis.time-to-live=1h",
                "spring.cache.redis.key-prefix=shop:",
                "unstale.caches.listing.ttl=10m")
            .run());
  }

  private static SpringApplicationBuilder failing(String... properties) {
    return Application.describe(JDBC_CACHE_OUTSIDE)
        .properties(URL, "logging.level.root=off")
        .properties(properties);
  }

  private static double meter(Application app, String query) throws Exception {
    return JsonParser.parseString(get(app, "metrics/" + query))
        .getAsJsonObject()
        .getAsJsonArray("measurements")
        .get(0)
        .getAsJsonObject()
        .get("value")
        .getAsDouble();
  }

  private static String get(Application app, String path) throws IOException {
    String port = app.context.getEnvironment().getProperty("local.server.port");
    try (InputStream body =
        URI.create("http://127.0.0.1:" + port + "/actuator/" + path).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
