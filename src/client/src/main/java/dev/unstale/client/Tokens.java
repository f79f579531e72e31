package dev.unstale.client;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicLong;

/** Hands out 64-bit tokens that nobody else uses, by counting on from a random start. */
final class Tokens {

  private final long first = new SecureRandom().nextLong();
  private final AtomicLong next = new AtomicLong(first);

  String next() {
    return HexFormat.of().toHexDigits(next.getAndIncrement());
  }

  boolean issued(String token) {
    long index = HexFormat.fromHexDigitsToLong(token) - first;
    return index >= 0 && index < next.get() - first;
  }
}
