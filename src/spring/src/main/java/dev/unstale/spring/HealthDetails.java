package dev.unstale.spring;

import dev.unstale.client.RedisStatus;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What the health contributor shows. Its status is always UP: reads are right without Redis or the
 * relay, and an outage of either would otherwise take every instance out of service at once.
 */
final class HealthDetails {
  static final String SWITCH = "management.health.unstale.enabled";

  private HealthDetails() {}

  static Map<String, Object> of(RedisStatus status) {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("breaker", status.breakerOpen() ? "open" : "closed");
    details.put("stream", status.streamConnected() ? "connected" : "disconnected");
    status.streamLag().ifPresent(lag -> details.put("streamLagMillis", lag.toMillis()));
    return details;
  }
}
