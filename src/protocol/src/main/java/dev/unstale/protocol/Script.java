package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;

/** A Lua script, and the digest by which Redis knows it. */
public final class Script {
  private final String source;
  private final String sha;

  public Script(String source) {
    this.source = source;
    this.sha = HexFormat.of().formatHex(sha1().digest(source.getBytes(UTF_8)));
  }

  /** Returns the one digest that Redis, and a script within it, can compute. */
  public static MessageDigest sha1() {
    try {
      return MessageDigest.getInstance("SHA-1");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-1", e);
    }
  }

  /** Loads a resource from the package of the given class. */
  public static Script load(Class<?> owner, String name) {
    try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
      return new Script(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String source() {
    return source;
  }

  public String sha() {
    return sha;
  }
}
