package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Settings that cannot work are refused when they are given. */
class SettingsIT {

  @RegisterExtension final Clients clients = new Clients();

  @Test
  void eachRefusalNamesItsSetting() {
    Unstale unstale = clients.connect(Clients.builder(LoneRedis.URL));
    Map<String, Consumer<CacheBuilder<Object, String>>> mistakes =
        Map.of(
            "ttl", cache -> cache.ttl(Duration.ZERO),
            "maxWait", cache -> cache.maxWait(Duration.ofSeconds(Long.MAX_VALUE)),
            "l1Ttl", cache -> cache.l1Ttl(Duration.ofDays(1)).build(),
            "refreshAfter", cache -> cache.refreshAfter(Duration.ofDays(1)).build(),
            "maxConcurrentLoads", cache -> cache.maxConcurrentLoads(0),
            "sample must", cache -> cache.sample(Double.NaN),
            "sample needs", cache -> cache.sample(0.5).build(),
            "pushed", cache -> cache.pushed().tags(key -> List.of("tag")).build(),
            "belong to Unstale", cache -> unstale.cache("unstale", Codec.utf8()).build());

    mistakes.forEach(
        (message, mistake) ->
            assertThatIllegalArgumentException()
                .isThrownBy(() -> mistake.accept(clients.cache(unstale)))
                .withMessageContaining(message));
    assertThatIllegalStateException()
        .isThrownBy(() -> clients.cache(unstale).build().get(1L))
        .withMessageContaining("no loader");
    assertThatIllegalStateException()
        .isThrownBy(() -> Unstale.builder().build())
        .withMessageContaining("redisUrl");
  }
}
