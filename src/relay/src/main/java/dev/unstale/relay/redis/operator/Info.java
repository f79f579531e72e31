package dev.unstale.relay.redis.operator;

import static java.util.stream.Collectors.toMap;

import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Replies;
import java.util.Map;

/** Reads the reply to INFO. */
final class Info {

  private Info() {}

  static Map<String, String> read(NodeConnection connection, String section) {
    return Replies.text(connection.call("INFO", section))
        .lines()
        .map(line -> line.split(":", 2))
        .filter(field -> field.length == 2)
        .collect(toMap(field -> field[0], field -> field[1], (first, second) -> first));
  }
}
