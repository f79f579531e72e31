package dev.unstale.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.protocol.RedisUrl;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

class DataRedisSettingsTest {

  @Test
  void aUrlReplacesHostLoginAndDatabase() {
    assertThat(url("url=redis://app:secret@cache:7000/3", "host=other", "ssl.enabled=true"))
        .isEqualTo(RedisUrl.parse("rediss://app:secret@cache:7000/3"));
  }

  @Test
  void readsSentinel() {
    assertThat(
            url(
                "sentinel.master=main",
                "sentinel.nodes=a:1,b:2",
                "sentinel.password=s",
                "password=p",
                "database=1"))
        .isEqualTo(RedisUrl.parse("redis+sentinel://:p@a:1,b:2/main/1?sentinel_password=s"));
  }

  @Test
  void readsCluster() {
    assertThat(url("cluster.nodes=a:1,b:2", "ssl.bundle=private"))
        .isEqualTo(RedisUrl.parse("rediss+cluster://a:1,b:2"));
  }

  @Test
  void hasBootsDefaultsAndTakesIpv6() {
    assertThat(url()).isEqualTo(RedisUrl.parse("redis://localhost:6379"));
    assertThat(url("ssl.bundle=")).isEqualTo(url());
    assertThat(url("host=::1")).isEqualTo(RedisUrl.parse("redis://[::1]:6379"));
  }

  @Test
  void refusesNodesWithNoKnownPrimary() {
    assertThatThrownBy(() -> url("masterreplica.nodes=a:1,b:2"))
        .hasMessageContaining("Set unstale.redis-url");
  }

  @Test
  void takesALoneLoginInAUrlForThePasswordAsBootDoes() {
    assertThat(url("url=redis://secret@cache")).isEqualTo(RedisUrl.parse("redis://:secret@cache"));
  }

  private static RedisUrl url(String... settings) {
    Map<String, Object> properties = new HashMap<>();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.put("spring.data.redis." + parts[0], parts[1]);
    }
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    environment.getPropertySources().addFirst(new MapPropertySource("test", properties));
    return RedisUrl.parse(DataRedisSettings.of(environment).toUrl());
  }
}
