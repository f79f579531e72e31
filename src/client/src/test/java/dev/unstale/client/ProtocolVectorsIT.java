package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.unstale.protocol.Endpoint;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Script;
import dev.unstale.protocol.StoredEntry;
import dev.unstale.protocol.StreamEntry;
import dev.unstale.protocol.Upto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** Holds the client to the vectors that clients in other languages are tested with. */
class ProtocolVectorsIT {

  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final Script SWAP = Script.load(Level2.class, "swap.lua");

  @RegisterExtension final Clients clients = new Clients();

  private final Jedis redis = LoneRedis.SERVER.client();
  private final JsonObject vectors;

  ProtocolVectorsIT() throws IOException {
    vectors =
        JsonParser.parseString(Files.readString(Path.of("../../docs/protocol-vectors.json")))
            .getAsJsonObject();
  }

  @Test
  void keys() {
    for (JsonObject v : section(vectors, "keys")) {
      RedisKeys names = new RedisKeys("default", text(v, "keyPrefix"));
      Address<String> address =
          new KeySpace<String>(text(v, "cache"), text(v, "separator"), names, key -> key, null)
              .address(text(v, "key"));

      assertThat(address.name()).isEqualTo(text(v, "dataKey"));
      assertThat(address.tags()).containsExactly(text(v, "ownTag"));
      assertThat(RedisKeys.fence(address.name(), false)).isEqualTo(text(v, "fence"));
      assertThat(RedisKeys.fence(address.name(), true)).isEqualTo(text(v, "clusterFence"));
    }
    for (JsonObject v : section(vectors, "clusterUpto")) {
      Primary primary = new Primary(new Endpoint("localhost", 1), v.get("highestSlot").getAsInt());
      assertThat(new RedisKeys(text(v, "target"), "").upto(primary)).isEqualTo(text(v, "key"));
    }
  }

  @Test
  void entries() {
    for (JsonObject v : section(vectors, "entries")) {
      StoredEntry entry =
          new StoredEntry(
              StoredEntry.Kind.valueOf(text(v, "kind")),
              text(v, "token"),
              number(v, "loadedAt"),
              number(v, "claimedAt"),
              v.get("schema").getAsInt(),
              text(v, "tagTokens"),
              text(v, "payload").getBytes(UTF_8));
      byte[] bytes = text(v, "text").getBytes(UTF_8);

      assertThat(entry.toBytes()).isEqualTo(bytes);
      assertThat(StoredEntry.parse(bytes)).usingRecursiveComparison().isEqualTo(entry);
    }
  }

  @Test
  void foreignBytesHaveOneTokenInJavaAndInLua() {
    for (JsonObject v : section(vectors, "foreign")) {
      byte[] bytes = text(v, "text").getBytes(UTF_8);

      assertThat(StoredEntry.parse(bytes)).as("%s", v).isNull();
      assertThat(StoredEntry.tokenOf(bytes)).as("%s", v).isEqualTo(text(v, "token"));
      assertThat(swap(text(v, "text"), text(v, "token"), "")).as("%s", v).isEqualTo(1L);
    }
  }

  @Test
  void swaps() {
    for (JsonObject v : section(vectors, "swaps")) {
      Object result = swap(text(v, "before"), text(v, "expected"), text(v, "bytes"));

      assertThat(result).as(text(v, "why")).isEqualTo(number(v, "result"));
      assertThat(redis.get(clients.name)).as(text(v, "why")).isEqualTo(text(v, "after"));
    }
  }

  @Test
  void uptoAndStream() {
    for (JsonObject v : section(vectors, "upto")) {
      assertThat(Upto.parse(text(v, "text")))
          .isEqualTo(new Upto(number(v, "millis"), List.of(prefixes(v))));
    }
    for (JsonObject v : section(vectors, "stream")) {
      assertThat(streamEntry(v, "next").follows(streamEntry(v, "previous")))
          .isEqualTo(v.get("follows").getAsBoolean());
    }
  }

  @Test
  void clock() {
    for (JsonObject v : section(vectors, "clock")) {
      RedisClock clock =
          new RedisClock(number(v, "redisMs"), nanos(v, "sentAtMs"), nanos(v, "receivedAtMs"));

      assertThat(clock.toLocal(number(v, "redisTimeMs"), nanos(v, "nowMs")))
          .isEqualTo(v.get("localMs").isJsonNull() ? Ticker.NEVER : nanos(v, "localMs"));
      assertThat(clock.toRedis(nanos(v, "nowMs"))).isEqualTo(number(v, "nowOnRedisMs"));
    }
  }

  @Test
  void freshness() {
    JsonObject given = vectors.getAsJsonObject("freshness");
    try (FakeRelay relay = new FakeRelay(LoneRedis.SERVER, clients.name)) {
      UnstaleCache<Long, String> cache =
          clients
              .connect(
                  relay.builder().maxStaleness(Duration.ofMillis(number(given, "maxStalenessMs"))))
              .cache("product", Codec.utf8())
              .build();
      for (JsonObject v : section(given, "cases")) {
        long now = relay.now();
        StoredEntry entry =
            StoredEntry.loaded(
                "0123456789abcdef",
                now - number(v, "loadedAgoMs"),
                v.get("schema").getAsInt(),
                text(given, "storedTagToken"),
                new byte[] {'x'});
        redis.set(text(given, "dataKey").getBytes(UTF_8), entry.toBytes());
        redis.set("unstale:tag:cache:product", text(v, "tagToken"));
        relay.promise(
            v.get("uptoAgoMs").isJsonNull() ? 0 : now - number(v, "uptoAgoMs"), prefixes(v));

        assertThat(cache.peek(42L).isPresent())
            .as(text(v, "why"))
            .isEqualTo(v.get("hit").getAsBoolean());
      }
    }
  }

  private Object swap(String before, String expected, String bytes) {
    redis.del(clients.name);
    if (before != null) {
      redis.set(clients.name, before);
    }
    return redis.eval(SWAP.source(), List.of(clients.name), List.of(expected, bytes, "60000"));
  }

  private static StreamEntry streamEntry(JsonObject v, String name) {
    JsonObject fields = v.getAsJsonObject(name);
    return new StreamEntry(text(fields, "epoch"), number(fields, "seq"), List.of(), List.of(), 0);
  }

  private static List<JsonObject> section(JsonObject parent, String name) {
    List<JsonObject> items =
        parent.getAsJsonArray(name).asList().stream().map(JsonElement::getAsJsonObject).toList();
    assertThat(items).isNotEmpty();
    return items;
  }

  private static String[] prefixes(JsonObject v) {
    return new Gson().fromJson(v.get("prefixes"), String[].class);
  }

  private static String text(JsonObject v, String name) {
    return v.get(name).isJsonNull() ? null : v.get(name).getAsString();
  }

  private static long number(JsonObject v, String name) {
    return v.get(name).getAsLong();
  }

  private static long nanos(JsonObject v, String name) {
    return number(v, name) * NANOS_PER_MILLI;
  }
}
