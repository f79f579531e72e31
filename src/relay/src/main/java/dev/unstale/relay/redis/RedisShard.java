package dev.unstale.relay.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.BloomFormat;
import dev.unstale.protocol.JsonStrings;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.ReplyError;
import dev.unstale.protocol.Script;
import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Change;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Shard;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.TargetTaken;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One primary, reached over one connection and changed by one script. */
final class RedisShard implements Shard {
  private static final Script CLAIM = Script.load(RedisShard.class, "claim.lua");
  private static final String APPLY_BODY =
      Script.load(RedisShard.class, "blooms.lua").source()
          + Script.load(RedisShard.class, "apply.lua").source();

  /** Deletes, markers and announcements must go on in a full Redis. */
  private static final Script APPLY =
      BloomFormat.script("allow-cross-slot-keys,allow-oom", APPLY_BODY);

  /** A full Redis refuses this one outright, which is how the relay learns to write no values. */
  private static final Script APPLY_IF_ROOM =
      BloomFormat.script("allow-cross-slot-keys", APPLY_BODY);

  private final NodeConnection connection;
  private final Primary primary;
  private final RedisKeys keys;
  private final boolean clustered;
  private final ChangeEncoder encoder;
  private final String receipt;
  private @Nullable Call inFlight;

  RedisShard(NodeConnection connection, Primary primary, RedisKeys keys, Duration retention) {
    this.connection = connection;
    this.primary = primary;
    this.keys = keys;
    this.clustered = primary.homeSlot() >= 0;
    this.encoder = new ChangeEncoder(clustered, retention);
    this.receipt = keys.marker(primary) + ":receipt";
  }

  NodeConnection connection() {
    return connection;
  }

  Primary primary() {
    return primary;
  }

  @Override
  public int markerSlot() {
    return primary.homeSlot();
  }

  @Override
  public Marker claim(String stamp, Set<String> ownLogIds) {
    List<String> args = new ArrayList<>(List.of(CLAIM.source(), "1", keys.marker(primary), stamp));
    args.addAll(ownLogIds);
    connection.send("EVAL", args.toArray(String[]::new));
    if (!(checked(connection.read()) instanceof List<?> fields)) {
      throw new TargetTaken(keys.target());
    }
    return MarkerText.parse(text(fields.get(0)), text(fields.get(1)), text(fields.get(2)));
  }

  @Override
  public void voidBlooms() {
    connection.send("HDEL", keys.marker(primary), BloomFormat.TOKEN_FIELD);
    checked(connection.read());
  }

  @Override
  public void send(Call call) {
    inFlight = call;
    if (deletesGoAhead(call.batch())) {
      List<byte[]> doomed = new ArrayList<>(call.batch().deletes().size() + 1);
      doomed.add(receipt.getBytes(UTF_8));
      call.batch().deletes().forEach(key -> doomed.add(key.getBytes(UTF_8)));
      connection.send("UNLINK", doomed);
      connection.flush();
    }
    send(call, call.batch().writes(), false);
  }

  /** The two refusals handled here come before the script starts, so nothing is done twice. */
  @Override
  public Reply receive() {
    Call call = Objects.requireNonNull(inFlight);
    inFlight = null;
    boolean writes = call.batch().writes();
    boolean ahead = deletesGoAhead(call.batch());
    Object unlinked = ahead ? connection.read() : null;
    Object reply = connection.read();
    if (hasCode(reply, "NOSCRIPT")) {
      send(call, writes, true);
      reply = connection.read();
    }
    if (writes && hasCode(reply, "OOM")) {
      send(call, false, true);
      reply = connection.read();
    }

    List<?> fields = (List<?>) Objects.requireNonNull(checked(reply));
    Map<String, String> failed = new HashMap<>();
    for (int i = 2; i < fields.size(); i += 2) {
      failed.put(text(fields.get(i)), text(fields.get(i + 1)));
    }
    long found = (Long) fields.get(1);
    if (failed.remove(receipt) == null && unlinked instanceof Long withReceipt) {
      found += Math.max(0, withReceipt - 1);
    } else if (ahead) {
      call.batch().deletes().forEach(key -> failed.putIfAbsent(key, "UNLINK failed"));
    }
    return new Reply((Long) fields.get(0), found, failed);
  }

  /** In a Cluster one command cannot span slots. */
  private boolean deletesGoAhead(Batch batch) {
    return !clustered && !batch.deletes().isEmpty();
  }

  private void send(Call call, boolean writes, boolean withSource) {
    Script script = writes ? APPLY_IF_ROOM : APPLY;
    Batch batch = call.batch();
    Advance advance = call.advance();
    Collection<String> announced = advance == null ? null : advance.announced();

    List<byte[]> args = new ArrayList<>();
    add(args, withSource ? script.source() : script.sha(), "1", keys.marker(primary));
    add(args, call.expectedStamp(), call.stamp());
    args.add(JsonStrings.encode(announced == null ? batch.deletes() : announced));
    add(args, Integer.toString(batch.deletes().size()), clustered ? "" : receipt);
    if (advance == null) {
      add(args, "", "", "", "", "", "", "");
    } else {
      add(args, MarkerText.format(advance.marker()), Long.toString(advance.uptoMillis()));
      args.add(JsonStrings.encode(advance.prefixes()));
      add(args, keys.upto(primary), announced == null ? "" : keys.stream());
      add(args, advance.marker().epoch(), Long.toString(advance.marker().seq()));
    }
    BloomEncoder blooms = new BloomEncoder(keys);
    for (Change change : batch.changes()) {
      if (change.kind() == Change.Kind.BLOOM) {
        blooms.collect(change.row());
      } else {
        // A put must not undo a delete that went ahead of it.
        encoder.encode(change, writes && !batch.deletes().contains(change.key()), args);
      }
    }
    blooms.encode(args);
    connection.send(withSource ? "EVAL" : "EVALSHA", args);
    connection.flush();
  }

  private @Nullable Object checked(@Nullable Object reply) {
    if (hasCode(reply, "STAMP")) {
      throw new Surprise("The marker on " + primary.endpoint() + " is not as this relay left it");
    }
    if (hasCode(reply, "MOVED")) {
      throw new Surprise("The marker's slot has left " + primary.endpoint());
    }
    if (reply instanceof ReplyError error) {
      throw new RedisFailure(primary.endpoint(), "the relay's script", error);
    }
    return reply;
  }

  private static boolean hasCode(@Nullable Object reply, String code) {
    return reply instanceof ReplyError error && error.code().equals(code);
  }

  private static void add(List<byte[]> args, String... texts) {
    for (String text : texts) {
      args.add(text.getBytes(UTF_8));
    }
  }

  static String text(@Nullable Object bulk) {
    return new String((byte[]) Objects.requireNonNull(bulk), UTF_8);
  }
}
