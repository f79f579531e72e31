package dev.unstale.spring;

import dev.unstale.client.Unstale;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health contributor for Boot 4, which has the same API in another package. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
@ConditionalOnProperty(name = HealthDetails.SWITCH, matchIfMissing = true)
final class Boot4Health {

  @Bean
  HealthIndicator unstaleHealthIndicator(Unstale unstale) {
    return () -> Health.up().withDetails(HealthDetails.of(unstale.status())).build();
  }
}
