package dev.unstale.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RedisServerIT {
  @Test
  void aRestartGoesBackToTheLastSnapshot() {
    try (var redis = RedisServer.start()) {
      redis.client().set("key", "old");
      redis.client().save();
      redis.client().del("key");

      redis.restart();

      assertThat(redis.client().get("key")).isEqualTo("old");
    }
  }
}
