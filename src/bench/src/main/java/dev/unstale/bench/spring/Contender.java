package dev.unstale.bench.spring;

import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** A cache manager, in a Boot application of its own. */
enum Contender {
  UNSTALE_L1("Unstale"),
  UNSTALE_L2("Unstale without L1"),
  LETTUCE("Spring Data Redis on Lettuce"),
  JEDIS("Spring Data Redis on Jedis");

  @EnableCaching
  @EnableAutoConfiguration
  @Import(Catalog.class)
  static class Application {}

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  ConfigurableApplicationContext start(TestDatabase database, RedisServer redis) {
    SpringApplicationBuilder application =
        new SpringApplicationBuilder(Application.class)
            .properties(
                "spring.main.banner-mode=off",
                "spring.datasource.url=" + database.jdbcUrl(),
                "unstale.redis-url=" + redis.url());
    return switch (this) {
      case UNSTALE_L1 -> application.properties("unstale.defaults.local-ttl=5m").run();
      case UNSTALE_L2 -> application.properties("unstale.defaults.local-max-entries=0").run();
      case LETTUCE ->
          withPeer(application, new LettuceConnectionFactory("127.0.0.1", redis.port()));
      case JEDIS ->
          withPeer(
              application,
              new JedisConnectionFactory(
                  new RedisStandaloneConfiguration("127.0.0.1", redis.port()),
                  JedisClientConfiguration.builder().usePooling().build()));
    };
  }

  @Override
  public String toString() {
    return title;
  }

  /**
   * Spring Data Redis as it comes, but for a prefix that keeps it off Unstale's keys, and for
   * waiting until Redis has each write.
   */
  private static ConfigurableApplicationContext withPeer(
      SpringApplicationBuilder application, RedisConnectionFactory connections) {
    RedisCacheConfiguration defaults =
        RedisCacheConfiguration.defaultCacheConfig().prefixCacheNameWith("peer:");
    ApplicationContextInitializer<GenericApplicationContext> beans =
        context -> {
          context.registerBean(RedisConnectionFactory.class, () -> connections);
          context.registerBean(
              CacheManager.class,
              () ->
                  RedisCacheManager.builder(
                          RedisCacheWriter.create(connections, writer -> writer.immediateWrites()))
                      .cacheDefaults(defaults)
                      .build());
        };
    return application.properties("unstale.enabled=false").initializers(beans).run();
  }
}
