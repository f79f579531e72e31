package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Upto;
import org.jspecify.annotations.Nullable;

/** What the client knows of one primary: its health, its clock and its last promise. */
final class Node {

  private record Promise(String text, Upto upto) {}

  final Primary primary;
  final byte[] uptoKey;
  final Breaker breaker;
  volatile RedisClock clock = RedisClock.UNREAD;

  private volatile Promise last = new Promise("", Upto.UNKNOWN);

  Node(Primary primary, RedisKeys keys, Ticker ticker) {
    this.primary = primary;
    this.uptoKey = keys.upto(primary).getBytes(UTF_8);
    this.breaker = new Breaker(primary.endpoint().toString(), ticker);
  }

  /** Reads the value of the upto key, which most reads find as the one before them did. */
  Upto upto(byte @Nullable [] value) {
    String text = value == null ? "" : new String(value, UTF_8);
    Promise promise = last;
    if (!promise.text().equals(text)) {
      promise = new Promise(text, parse(text));
      last = promise;
    }
    return promise.upto();
  }

  private static Upto parse(String text) {
    try {
      return text.isEmpty() ? Upto.UNKNOWN : Upto.parse(text);
    } catch (IllegalArgumentException malformed) {
      return Upto.UNKNOWN;
    }
  }
}
