package dev.unstale.relay.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.protocol.RedisKeys;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepPlanTest {
  private static final KeySpace ANYWHERE = new KeySpace(new RedisKeys("default", ""), List.of());

  @ParameterizedTest
  @CsvSource({
    "user:{}, user:42, true",
    "user:{}, user:42:session, false",
    "user:{}, users:42, false",
    "user:{}:profile, user:42:profile, true",
    "user:{}:profile, user:42:profiles, false",
    "o:{}-{}.json, o:1-2-3.json, true",
    "o:{}-{}.json, o:12.json, false",
    "ab{}ba, aba, false",
    "h:{{{}}}, h:{7}, true",
    "h:{{{}}}, h:7, false",
    "h:{{*}}, h:{*}, true",
    "h:{{*}}, h:{7}, false",
    "list:{}:{*}, list:7:page:2, true",
    "list:{}:{*}, list:7, false",
    "url:{*}:body, url:https://a:80/:body, true",
    "url:{*}:body, url:https://a:80/:head, false",
    "a:{*}-{}, a:x-y:z-1, true",
    "a:{*}-{}, a:x-y:z, false",
    "a:{}-{*}, a:1:2-x, false",
    "unstale:tag:user:{}, unstale:tag:user:7, true",
    "un{}:tag:{}, unstale:tag:7, false",
  })
  void aTemplateMatchesWholeKeys(String template, String key, boolean matches) {
    SweepPlan plan =
        new SweepPlan(List.of(new Sweep(Sweep.Kind.EVICT_TEMPLATE, template)), ANYWHERE, false);
    assertThat(plan.victim(key)).isEqualTo(matches ? key : null);
    assertThat(!matches || key.startsWith(plan.scanPrefix())).isTrue();
  }

  @Test
  void voidingStaysWithinTheTargetsKeys() {
    KeySpace shop = new KeySpace(new RedisKeys("default", "shop/"), List.of());
    SweepPlan plan = new SweepPlan(List.of(Sweep.VOID), shop, true);
    assertThat(plan.victim(RedisKeys.fence("shop/a}:b", true))).isEqualTo("shop/a}:b");
    assertThat(plan.victim(RedisKeys.fence("blog/a", true))).isNull();
    assertThat(plan.victim(shop.keys().stream())).isNull();
  }

  @Test
  void aCommonPrefixNeverEndsInHalfACharacter() {
    assertThat(Prefixes.common(List.of("a😀", "a😁"))).isEqualTo("a");
  }
}
