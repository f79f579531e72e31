package dev.unstale.spring;

import dev.unstale.client.Unstale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionTemplate;

/** A running Boot application, and what tests do with it. */
final class Application implements AutoCloseable {

  /** How it reaches the database, and which advice is outside. Each is started once. */
  enum Kind {
    JDBC_CACHE_OUTSIDE,
    JDBC_CACHE_INSIDE,
    JPA_CACHE_OUTSIDE,
    JPA_CACHE_INSIDE;

    private Application running;

    boolean usesJpa() {
      return name().startsWith("JPA");
    }

    Application application() {
      if (running == null) {
        running = start(this, "unstale.redis-url=" + Servers.REDIS.url());
      }
      return running;
    }
  }

  @EnableAutoConfiguration
  @Import(Shop.class)
  static class Base {}

  @EnableCaching(order = 1)
  @EnableTransactionManagement(order = 2)
  static class CacheOutside {}

  @EnableCaching(order = 2)
  @EnableTransactionManagement(order = 1)
  static class CacheInside {}

  private static final String DATA_REDIS =
      """
      org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration,\
      org.springframework.boot.autoconfigure.data.redis.RedisReactiveAutoConfiguration,\
      org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration,\
      org.springframework.boot.data.redis.autoconfigure.DataRedisReactiveAutoConfiguration""";
  private static final String JPA =
      """
      ,org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration\
      ,org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration""";

  final ConfigurableApplicationContext context;
  final Shop shop;
  private final boolean jpa;

  Application(ConfigurableApplicationContext context) {
    this.context = context;
    this.shop = context.getBean(Shop.class);
    this.jpa = context.getBeanNamesForType(Products.class).length > 0;
  }

  static Application start(Kind kind, String... properties) {
    return new Application(describe(kind).properties(properties).run());
  }

  static SpringApplicationBuilder describe(Kind kind) {
    return new SpringApplicationBuilder(
            Base.class, kind.name().endsWith("OUTSIDE") ? CacheOutside.class : CacheInside.class)
        .properties(
            "spring.main.web-application-type=none",
            "spring.main.banner-mode=off",
            "logging.level.root=warn",
            "spring.autoconfigure.exclude=" + DATA_REDIS + (kind.usesJpa() ? "" : JPA),
            "spring.data.jpa.repositories.enabled=" + kind.usesJpa(),
            "spring.data.redis.repositories.enabled=false",
            "spring.datasource.url=" + Servers.WRITER.jdbcUrl(),
            "spring.datasource.hikari.minimum-idle=0",
            // Long, so that neither a slow machine nor an expiry decides a test.
            "unstale.timeout=20s",
            "unstale.max-staleness=10m",
            "unstale.defaults.max-wait=1m",
            "unstale.caches.rate.nested-hits=true",
            "unstale.defaults.absent-ttl=5m");
  }

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  String read(long id) {
    return jpa
        ? bean(Products.class).findById(id).orElseThrow().getName()
        : bean(JdbcTemplate.class)
            .queryForObject("SELECT name FROM product WHERE id = ?", String.class, id);
  }

  /** Changes a product and evicts nothing. In a JPA transaction the change is not flushed. */
  void write(long id, String name) {
    if (jpa) {
      transaction()
          .executeWithoutResult(
              status -> bean(Products.class).findById(id).orElseThrow().setName(name));
    } else {
      bean(JdbcTemplate.class).update("UPDATE product SET name = ? WHERE id = ?", name, id);
    }
  }

  /** The product's name, through the cache. */
  String name(long id) {
    return shop.nameUnlessVetoed(id, () -> read(id));
  }

  /** What the cache holds, or "miss". Caches nothing. */
  String cached(long id) {
    return shop.nameUnlessVetoed(id, () -> "vetoed").replace("vetoed", "miss");
  }

  TransactionTemplate transaction() {
    return new TransactionTemplate(bean(PlatformTransactionManager.class));
  }

  void inTransaction(Runnable work) {
    transaction().executeWithoutResult(status -> work.run());
  }

  void rollingBack(Runnable work) {
    transaction()
        .executeWithoutResult(
            status -> {
              work.run();
              status.setRollbackOnly();
            });
  }

  /** Waits until all that has committed has reached this application's L1. */
  void catchUp() {
    long start = System.nanoTime();
    Servers.eventually(
        () -> {
          long since = System.nanoTime() - start;
          return bean(Unstale.class)
              .status()
              .streamLag()
              .filter(lag -> lag.toNanos() < since)
              .isPresent();
        });
  }

  static <T> T onAnotherThread(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new Thread(task).start())
        .orTimeout(30, TimeUnit.SECONDS)
        .join();
  }

  @Override
  public void close() {
    context.close();
  }
}
