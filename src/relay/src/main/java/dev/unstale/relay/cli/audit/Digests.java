package dev.unstale.relay.cli.audit;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/** Remembers up to a limit of byte strings in eight bytes each. All adding comes before asking. */
final class Digests {

  private final MessageDigest sha256;
  private final int limit;
  private long[] digests = new long[64];
  private int size;
  private boolean sorted;
  private long dropped;

  Digests(int limit) {
    this.limit = limit;
    try {
      this.sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  void add(byte[]... parts) {
    if (size == limit) {
      dropped++;
      return;
    }
    if (size == digests.length) {
      digests = Arrays.copyOf(digests, Math.min(2 * size, limit));
    }
    digests[size++] = digest(parts);
  }

  boolean contains(byte[]... parts) {
    if (!sorted) {
      Arrays.sort(digests, 0, size);
      sorted = true;
    }
    return Arrays.binarySearch(digests, 0, size, digest(parts)) >= 0;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** How many came after the limit was reached. */
  long dropped() {
    return dropped;
  }

  private long digest(byte[]... parts) {
    for (byte[] part : parts) {
      sha256.update(part);
    }
    return ByteBuffer.wrap(sha256.digest()).getLong();
  }
}
