package dev.unstale.spring;

import dev.unstale.client.Unstale;
import dev.unstale.protocol.RedisUrl;
import java.util.Arrays;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.cache.CacheManager;
import org.springframework.cache.config.CacheManagementConfigUtils;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Makes Unstale the application's {@link CacheManager}. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration",
      "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration"
    })
@Conditional(UnstaleAutoConfiguration.IsWanted.class)
@EnableConfigurationProperties(UnstaleProperties.class)
@Import({Meters.class, Boot3Health.class, Boot4Health.class})
public final class UnstaleAutoConfiguration {
  private static final String CACHE_MANAGER = "unstaleCacheManager";

  UnstaleAutoConfiguration() {}

  @Bean
  static Hooks unstaleHooks(BeanFactory beans) {
    return new Hooks(beans);
  }

  @Bean
  static AdviceOrder unstaleAdviceOrder() {
    return new AdviceOrder();
  }

  @Bean
  @ConditionalOnMissingBean
  Unstale unstale(
      UnstaleProperties properties, Environment environment, ObjectProvider<SslBundles> bundles) {
    Unstale.Builder builder =
        Unstale.builder()
            .target(properties.target())
            .keyPrefix(properties.keyPrefix())
            .maxStaleness(properties.maxStaleness())
            .timeout(properties.timeout());
    String url = properties.redisUrl();
    String bundle = properties.sslBundle();
    if (url == null) {
      DataRedisSettings dataRedis = DataRedisSettings.of(environment);
      url = dataRedis.toUrl();
      bundle = bundle == null ? dataRedis.sslBundle() : bundle;
    }
    if (bundle != null && !RedisUrl.parse(url).tls()) {
      throw new IllegalStateException(
          "unstale.ssl-bundle is set, but Redis would be reached without TLS. Use a rediss URL.");
    }
    if (bundle != null) {
      builder.sslContext(bundles.getObject().getBundle(bundle).createSslContext());
    }
    return builder.redisUrl(url).build();
  }

  @Bean
  Evictions unstaleEvictions(Unstale unstale, UnstaleProperties properties, BeanFactory beans) {
    String name = properties.dataSource();
    return new Evictions(
        unstale,
        name == null ? beans.getBean(DataSource.class) : beans.getBean(name, DataSource.class));
  }

  /** Runs once all beans exist, so after the application's own migrations. */
  @Bean
  SmartInitializingSingleton unstaleStartupCheck(
      Evictions evictions, ConfigurableListableBeanFactory beans) {
    return () -> {
      if (beans.containsBean(CacheManagementConfigUtils.CACHE_ASPECT_BEAN_NAME)) {
        throw new IllegalStateException(
            "Unstale works through Spring's proxies. Remove mode = ASPECTJ from @EnableCaching.");
      }
      evictions.requireOutbox();
    };
  }

  @Bean(CACHE_MANAGER)
  UnstaleCacheManager cacheManager(
      Unstale unstale,
      Evictions evictions,
      UnstaleProperties properties,
      ObjectProvider<ValueCodecs> codecs,
      Environment environment,
      ConfigurableListableBeanFactory beans) {
    requireNoRival(beans);
    return new UnstaleCacheManager(
        unstale,
        evictions,
        properties,
        SpringCacheSettings.of(environment),
        codecs.getIfAvailable(() -> type -> null));
  }

  /** Giving way, as auto-configuration usually does, would leave the caches unprotected unseen. */
  private static void requireNoRival(ConfigurableListableBeanFactory beans) {
    List<String> rivals =
        Arrays.stream(beans.getBeanNamesForType(CacheManager.class, true, false))
            .filter(name -> !name.equals(CACHE_MANAGER) && beans.containsBeanDefinition(name))
            .toList();
    if (!rivals.isEmpty()
        && rivals.stream().noneMatch(name -> beans.getBeanDefinition(name).isPrimary())) {
      throw new IllegalStateException(
          """
          The application has a CacheManager of its own: %s. Remove it to use Unstale's. To have \
          both, mark yours @Primary and name cacheManager = "%s" where you want Unstale's."""
              .formatted(String.join(", ", rivals), CACHE_MANAGER));
    }
  }

  /** Unless it is turned off, or the application asks for a cache that is not Redis. */
  static final class IsWanted implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      Environment environment = context.getEnvironment();
      return environment.getProperty("unstale.enabled", Boolean.class, true)
          && environment.getProperty("spring.cache.type", "redis").equalsIgnoreCase("redis");
    }
  }
}
