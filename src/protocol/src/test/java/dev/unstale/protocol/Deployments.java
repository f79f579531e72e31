package dev.unstale.protocol;

import java.time.Duration;

/** Shorthand for the tests of the seam. */
final class Deployments {
  static final Duration PATIENT = Duration.ofSeconds(20);
  static final Duration HASTY = Duration.ofMillis(500);

  private Deployments() {}

  static RedisDeployment at(String url) {
    return at(url, PATIENT);
  }

  static RedisDeployment at(String url, Duration timeout) {
    return new RedisDeployment(RedisUrl.parse(url), null, timeout, timeout);
  }

  static NodeConnection connect(String url) {
    return connect(at(url));
  }

  static NodeConnection connect(RedisDeployment deployment) {
    try (deployment) {
      return deployment.connect(deployment.discover().primaries().get(0).endpoint());
    }
  }

  static int portOf(Topology topology, String key) {
    return topology.primaryOf(key).endpoint().port();
  }
}
