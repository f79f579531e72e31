package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Replies;
import java.util.List;
import java.util.function.Consumer;

/** A SCAN that gives up after a set number of keys. */
final class KeyScan {

  private static final int KEYS_PER_STEP = 1000;

  private KeyScan() {}

  /** Hands over each step's matches, and returns whether it reached the last key. */
  static boolean run(
      NodeConnection connection, String pattern, long maxKeys, Consumer<List<String>> matches) {
    String cursor = "0";
    for (long scanned = 0; scanned < maxKeys; scanned += KEYS_PER_STEP) {
      List<?> reply =
          Replies.list(
              connection.call(
                  "SCAN", cursor, "MATCH", pattern, "COUNT", Integer.toString(KEYS_PER_STEP)));
      matches.accept(Replies.list(reply.get(1)).stream().map(Replies::text).toList());
      cursor = Replies.text(reply.get(0));
      if (cursor.equals("0")) {
        return true;
      }
    }
    return false;
  }
}
