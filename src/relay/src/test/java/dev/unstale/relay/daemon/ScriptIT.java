package dev.unstale.relay.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisUrl;
import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Change;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Shard;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.redis.RedisShards;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The relay's script on a real Redis, called as a term calls it. */
class ScriptIT {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final List<String> KEYS = List.of("a", "b", "c");

  @AutoClose final RedisServer server = RedisServer.start();

  @AutoClose
  final RedisDeployment deployment =
      new RedisDeployment(RedisUrl.parse(server.url()), null, TIMEOUT, TIMEOUT);

  @AutoClose final Shards shards = RedisShards.open(deployment, Stack.KEYS, Duration.ofMinutes(15));

  private final Shard shard = shards.all().get(0);

  @Test
  void aDeposedLeadersLateBatchIsDisarmed() {
    shard.claim("deposed", Set.of("log"));
    shard.claim("successor", Set.of("log"));
    Batch late = new Batch(List.of(change(Change.Kind.WRITE, "a", 1, 1, "old")), Set.of());
    shard.send(new Shard.Call("deposed", "next", late, null));
    assertThatThrownBy(shard::receive).isInstanceOf(Surprise.class);
    assertThat(server.client().get("a")).isNull();
  }

  @Test
  void aRefusedDeleteKeepsTheMarkerAndTheStreamWhereTheyAre() {
    shard.claim("", Set.of("log"));
    shard.send(new Shard.Call("", "", Batch.EMPTY, null));
    shard.receive();
    server.client().aclSetUser("default", "resetkeys", "~unstale:*", "~a");

    Set<String> keys = Set.of("a", "b");
    Shard.Advance advance = new Shard.Advance(new Marker("log", null, "e", 1), 1, List.of(), keys);
    shard.send(new Shard.Call("", "", new Batch(List.of(), keys), advance));
    assertThat(shard.receive().failed()).containsOnlyKeys(keys);
    assertThat(server.client().hget("unstale:default:marker", "checkpoint")).isNull();
    assertThat(server.client().exists(Stack.KEYS.stream())).isFalse();
    assertThat(shards.delete(keys)).containsOnlyKeys("b");
  }

  /** Rows that are small themselves could otherwise keep Redis busy past every timeout. */
  @Test
  void oneBatchReadsABoundedAmountOfWhatRedisHolds() {
    shard.claim("", Set.of("log"));
    List<Change> late = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      apply(List.of(change(Change.Kind.WRITE, "k" + i, 9, 1, "v".repeat(4 << 20))));
      late.addAll(Collections.nCopies(3, change(Change.Kind.EVICT, "k" + i, 1, 2, "")));
    }

    apply(late);

    assertThat(server.client().info("commandstats")).contains("cmdstat_getrange:calls=8,");
    assertThat(server.client().keys("k*")).hasSize(8).contains("k0", "k7");
  }

  /** What the simulation shows holds only if its Redis behaves as the real one does. */
  @Test
  void theSimulatedPrimaryAgreesWithTheScript() {
    Random random = new Random(7);
    SimulatedPrimary model =
        new SimulatedPrimary(SimulatedPrimary.Flaw.NONE, Set.of(), entry -> {});
    shard.claim("", Set.of("log"));
    for (int round = 0; round < 3000; round++) {
      String key = KEYS.get(random.nextInt(KEYS.size()));
      if (random.nextInt(4) == 0) {
        server.client().del(RedisKeys.fence(key, false));
        model.data.fences.remove(key);
      }
      Change.Kind kind =
          List.of(Change.Kind.WRITE, Change.Kind.WRITE, Change.Kind.RECHECK, Change.Kind.EVICT)
              .get(random.nextInt(4));
      Change change =
          change(kind, key, random.nextInt(4), 1 + random.nextInt(3), "v" + random.nextInt(2));
      Batch batch = new Batch(List.of(change), random.nextInt(10) == 0 ? Set.of(key) : Set.of());
      Shard.Call call = new Shard.Call("", "", batch, null);

      shard.send(call);
      assertThat(shard.receive().failed()).isEmpty();
      model.apply(call, 0);
      assertThat(server.client().get(key))
          .as("round " + round)
          .isEqualTo(model.data.values.get(key));
    }
  }

  private void apply(List<Change> changes) {
    shard.send(new Shard.Call("", "", new Batch(changes, Set.of()), null));
    assertThat(shard.receive().failed()).isEmpty();
  }

  private static Change change(Change.Kind kind, String key, long version, long id, String value) {
    Op op = kind == Change.Kind.EVICT ? Op.EVICT : Op.PUT;
    return new Change(
        kind,
        key,
        new Row(id, op, key, version, value.getBytes(UTF_8), Row.NO_TTL, true, 0, 0, null));
  }
}
