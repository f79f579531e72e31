package dev.unstale.spring;

import dev.unstale.client.Unstale;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health contributor for Boot 3. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
@ConditionalOnProperty(name = HealthDetails.SWITCH, matchIfMissing = true)
final class Boot3Health {

  @Bean
  HealthIndicator unstaleHealthIndicator(Unstale unstale) {
    return () -> Health.up().withDetails(HealthDetails.of(unstale.status())).build();
  }
}
