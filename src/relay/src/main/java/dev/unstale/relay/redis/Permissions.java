package dev.unstale.relay.redis;

import dev.unstale.protocol.BloomFormat;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Script;
import java.util.Locale;

/** What the relay's Redis user must be allowed to do. */
public final class Permissions {
  private static final Script PROBE = Script.load(Permissions.class, "probe.lua");

  private Permissions() {}

  /**
   * Throws {@link RedisFailure} unless this primary would take a batch. Inside a batch, a missing
   * permission would look like the fault of each key in turn.
   */
  public static void check(NodeConnection connection, Primary primary, RedisKeys keys) {
    String marker = keys.marker(primary);
    String fence = RedisKeys.FENCES + "probe";
    Object denied =
        connection.call(
            "EVAL",
            PROBE.source(),
            "1",
            marker,
            "EVALSHA " + PROBE.sha() + " 1 " + marker,
            "UNLINK " + RedisKeys.tag("probe"),
            "GET " + fence,
            "GETRANGE " + fence + " 0 0",
            "SET " + fence + " 0",
            "SET " + keys.upto(primary) + " 0",
            "HMGET " + marker + " stamp",
            "HSET " + marker + " stamp 0",
            "HDEL " + marker + " " + BloomFormat.TOKEN_FIELD,
            "XADD " + keys.stream() + " * seq 0",
            "XTRIM " + keys.stream() + " MINID 0",
            "TIME",
            "SCAN 0",
            "INFO server");
    if (denied != null) {
      String command = RedisShard.text(denied).split(" ", 2)[0].toLowerCase(Locale.ROOT);
      throw new RedisFailure(
          "Redis at %s does not let the relay's user run %s (NOPERM). Grant +%s and ~%s*, then run: unstale doctor"
              .formatted(
                  primary.endpoint(), command.toUpperCase(Locale.ROOT), command, RedisKeys.OWN));
    }
  }
}
