package dev.unstale.spring;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Short names for long descriptions. */
final class Digests {
  private Digests() {}

  static String hex(CharSequence description, int chars) {
    // As UTF-16, since UTF-8 has one byte for all lone surrogates.
    ByteBuffer bytes = ByteBuffer.allocate(2 * description.length());
    bytes.asCharBuffer().put(description.toString());
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes.array());
      return HexFormat.of().formatHex(digest, 0, chars / 2);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
