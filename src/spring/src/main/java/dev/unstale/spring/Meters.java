package dev.unstale.spring;

import dev.unstale.client.Unstale;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Gives every cache Spring's usual meters and Unstale's own, even one that is built later. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
final class Meters {

  @Bean
  MeterBinder unstaleMeters(Unstale unstale, UnstaleCacheManager caches) {
    return registry -> {
      caches.observe(region -> new RegionMeters(region).bindTo(registry));
      Gauge.builder("unstale.breaker.open", () -> unstale.status().breakerOpen() ? 1 : 0)
          .description("Whether reads go around Redis, which has been failing")
          .register(registry);
      Gauge.builder(
              "unstale.stream.lag",
              () -> unstale.status().streamLag().map(lag -> lag.toNanos() / 1e9).orElse(Double.NaN))
          .description("The age of the relay's latest promise")
          .baseUnit("seconds")
          .register(registry);
    };
  }
}
