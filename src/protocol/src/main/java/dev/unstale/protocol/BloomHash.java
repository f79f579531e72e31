package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;

/**
 * An item's two hashes: the first and second 48 bits of its SHA-1. Every language has SHA-1, and
 * with 48 bits the sums in {@link #bit} stay exact in the doubles of Lua and JavaScript.
 */
public record BloomHash(long start, long step) {

  /** The outbox takes no longer item, so no filter can say that one is absent. */
  public static final int MAX_ITEM_BYTES = 65_536;

  private static final int HASH_BYTES = 6;
  private static final ThreadLocal<MessageDigest> SHA1 = ThreadLocal.withInitial(Script::sha1);

  /** Hashes an item's UTF-8 bytes. */
  public static BloomHash of(byte[] item) {
    ByteBuffer digest = ByteBuffer.wrap(SHA1.get().digest(item));
    return new BloomHash(
        digest.getLong(0) >>> Short.SIZE, digest.getLong(HASH_BYTES) >>> Short.SIZE);
  }

  public static BloomHash of(String item) {
    return of(item.getBytes(UTF_8));
  }

  /** The item's bit number {@code index}, from 0, in a bitmap of that many bits. */
  public long bit(int index, long bits) {
    return (start + index * step) % bits;
  }
}
