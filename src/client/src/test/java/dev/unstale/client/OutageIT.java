package dev.unstale.client;

import static dev.unstale.client.Waits.async;
import static dev.unstale.client.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.Ports;
import dev.unstale.testkit.PrivateCa;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** Reads while Redis is down, slow, full or forgetful. */
class OutageIT {

  private static final Duration TIMEOUT = Duration.ofMillis(300);

  @RegisterExtension final Clients clients = new Clients();

  private final Source source = Source.numbered();

  @Test
  void startsWhileRedisIsDownAndUsesItOnceItIsUp() {
    try (RedisServer redis = RedisServer.start()) {
      redis.kill();
      Unstale unstale = clients.start(Clients.builder(redis.url()));
      UnstaleCache<Long, String> cache = clients.cache(unstale).build(source);

      for (long id : List.of(1L, 2L, 3L, 1L)) {
        assertThat(cache.get(id)).contains("v" + id);
      }
      cache.evictNow(2L);
      assertThat(source.loads()).isEqualTo(3);
      assertThat(cache.stats().redis()).isEqualTo(new RedisStatus(true, false, Optional.empty()));

      redis.restart();

      AtomicLong id = new AtomicLong(10);
      eventually(
          () -> {
            cache.get(id.incrementAndGet());
            assertThat(redis.client().exists(clients.key(id.get()))).isTrue();
            assertThat(unstale.status()).isEqualTo(new RedisStatus(false, true, Optional.empty()));
          });
    }
  }

  @Test
  void startsWhileNoSentinelOrClusterNodeAnswers() {
    String nobody = Ports.HOST + ":" + Ports.free();
    for (String url :
        List.of("redis+sentinel://" + nobody + "/main", "redis+cluster://" + nobody)) {
      UnstaleCache<Long, String> cache =
          clients.cache(clients.start(Clients.builder(url))).build(source);

      assertThat(cache.getAll(List.of(1L, 2L)).values()).containsExactly("v1", "v2");
      assertThat(cache.stats().redisErrors()).isOne();
    }
  }

  @Test
  void aFrozenRedisSendsTheDatabaseNoMoreThanTheBulkhead() {
    AtomicInteger running = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    try (FaultProxy proxy = FaultProxy.to(LoneRedis.SERVER.port())) {
      UnstaleCache<Long, String> cache =
          clients
              .cache(clients.connect(Clients.builder(proxy.redisUrl()).timeout(TIMEOUT)))
              .maxConcurrentLoads(3)
              .build(
                  id -> {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    Thread.sleep(5);
                    running.decrementAndGet();
                    return "v" + id;
                  });
      proxy.stall();

      List<CompletableFuture<Optional<String>>> reads =
          LongStream.range(0, 40).mapToObj(id -> async(() -> cache.get(id))).toList();

      assertThat(reads).allSatisfy(read -> assertThat(read.join()).isPresent());
      assertThat(most.get()).isBetween(1, 3);
      assertThat(cache.stats().redis().breakerOpen()).isTrue();
    }
  }

  @Test
  void aSlowRedisIsGivenUpOnAndTheLeaseLeftBehindHoldsNobodyUpHere() {
    try (FaultProxy proxy = FaultProxy.to(LoneRedis.SERVER.port())) {
      Unstale unstale =
          clients.connect(Clients.builder(proxy.redisUrl()).timeout(Duration.ofSeconds(1)));
      UnstaleCache<Long, String> cache = clients.cache(unstale).l1MaxEntries(0).build(source);
      cache.get(0L);
      proxy.stall();

      assertThat(cache.get(1L)).contains("v1");
      assertThat(cache.stats().redisErrors()).isOne();

      proxy.heal();
      Jedis redis = LoneRedis.SERVER.client();
      eventually(() -> assertThat(redis.get(clients.key(1))).startsWith("unstale1 L"));
      cache.get(1L);
      assertThat(redis.get(clients.key(1))).endsWith("v1");
      assertThat(cache.stats().waits()).isZero();
    }
  }

  @Test
  void aFullRedisStillServesItsHits() {
    try (RedisServer redis = RedisServer.start()) {
      UnstaleCache<Long, String> cache = clients.cache(redis.url()).l1MaxEntries(0).build(source);
      cache.get(1L);
      redis.client().configSet("maxmemory", "1");

      assertThat(List.of(cache.get(1L), cache.get(2L)))
          .containsExactly(Optional.of("v1"), Optional.of("v2"));

      assertThat(cache.stats())
          .extracting(
              CacheStats::l2Hits, CacheStats::redisErrors, stats -> stats.redis().breakerOpen())
          .containsExactly(1L, 1L, false);
    }
  }

  @Test
  void aValueThatAFullRedisRefusesLeavesNoLeaseToWaitFor() {
    try (RedisServer redis = RedisServer.start()) {
      UnstaleCache<Long, String> cache = clients.cache(redis.url()).build();

      cache.get(1L, id -> redis.client().configSet("maxmemory", "1"));

      assertThat(redis.client().get(clients.key(1))).isNull();
      assertThat(cache.stats())
          .extracting(CacheStats::redisErrors, CacheStats::l1Size)
          .containsExactly(1L, 1L);
    }
  }

  @Test
  void forgottenScriptsAreSentAgain() {
    Jedis redis = LoneRedis.SERVER.client();
    UnstaleCache<Long, String> cache = clients.cache(LoneRedis.URL).build();
    redis.set(clients.key(1), "foreign");
    redis.scriptFlush();

    cache.get(1L, id -> redis.scriptFlush());

    assertThat(redis.get(clients.key(1))).endsWith("OK");
    assertThat(cache.stats().redisErrors()).isZero();
  }

  @Test
  void aDirectEvictionThatFailsStillHidesTheOldValueHere() {
    try (FaultProxy proxy = FaultProxy.to(LoneRedis.SERVER.port())) {
      UnstaleCache<Long, String> cache = clients.cache(proxy.redisUrl()).build(id -> "new");
      cache.get(1L, id -> "old");
      proxy.refuse();
      cache.evictNow(1L);
      proxy.heal();
      assertThat(LoneRedis.SERVER.client().get(clients.key(1))).endsWith("old");

      assertThat(cache.get(1L)).contains("new");
    }
  }

  @Test
  void theCommandsThatTheManualListsAreEnough() {
    Jedis redis = LoneRedis.SERVER.client();
    String rules =
        "on >secret ~unstale:* ~%s:* +mget +set +getrange +pexpire +unlink +eval +evalsha +time +xread +xrange +xrevrange +ping";
    redis.aclSetUser(clients.name, rules.formatted(clients.name).split(" "));
    redis.aclLogReset();
    String url = "redis://" + clients.name + ":secret@" + LoneRedis.SERVER.address();
    UnstaleCache<Long, String> cache = clients.cache(url).build(source);

    cache.getAll(List.of(1L, 2L));
    cache.evictNow(2L);

    assertThat(redis.mget(clients.key(1), clients.key(2)))
        .satisfiesExactly(one -> assertThat(one).endsWith("v1"), two -> assertThat(two).isNull());
    assertThat(redis.aclLog()).isEmpty();
  }

  @Test
  void aUserWhoMayNotFollowTheStreamKeepsLevel1() {
    LoneRedis.SERVER.client().aclSetUser(clients.name, "on", ">secret", "~*", "+@all", "-xread");
    String url = "redis://" + clients.name + ":secret@" + LoneRedis.SERVER.address();
    UnstaleCache<Long, String> cache =
        clients.cache(clients.start(Clients.builder(url))).build(source);

    Waits.throughout(Duration.ofMillis(500), () -> cache.get(1L));

    assertThat(cache.stats().l2Hits()).isZero();
  }

  @Test
  void worksOverTlsWithOrWithoutAClientCertificate() {
    PrivateCa ca = PrivateCa.create();
    try (RedisServer redis = RedisServer.startTls(ca)) {
      clients
          .cache(clients.connect(Clients.builder(redis.url()).caFile(ca.certificate())))
          .build(source)
          .get(1L);
      redis.client().configSet("tls-auth-clients", "yes");
      Unstale.Builder anonymous = Clients.builder(redis.url()).caFile(ca.certificate());
      clients.cache(clients.start(anonymous)).build(source).get(2L);
      Unstale.Builder known =
          Clients.builder(redis.url()).sslContext(ca.sslContextWithCertificate());
      clients.cache(clients.connect(known)).build(source).get(3L);

      assertThat(redis.client().keys(clients.name + ":*"))
          .containsOnly(clients.key(1), clients.key(3));
    }
  }
}
