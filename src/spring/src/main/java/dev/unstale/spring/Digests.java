package dev.unstale.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Short names for long descriptions. */
final class Digests {
  private Digests() {}

  static String hex(CharSequence description, int chars) {
    try {
      byte[] digest =
          MessageDigest.getInstance("SHA-256").digest(description.toString().getBytes(UTF_8));
      return HexFormat.of().formatHex(digest, 0, chars / 2);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-256", e);
    }
  }
}
