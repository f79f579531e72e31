package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import redis.clients.jedis.Protocol;

/** Proves that each run of the tests has the Jedis that the build meant it to have. */
class JedisVersionIT {

  @Test
  void hasTheExpectedJedis() {
    String jar = Protocol.class.getProtectionDomain().getCodeSource().getLocation().getPath();

    assertThat(jar).endsWith("jedis-" + System.getProperty("expected.jedis") + ".jar");
  }
}
