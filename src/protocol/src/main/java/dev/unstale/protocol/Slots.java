package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Redis Cluster's hash slots. */
public final class Slots {
  public static final int COUNT = 16_384;

  private Slots() {}

  /** Returns the slot of a key, honouring its hash tag. */
  public static int of(String key) {
    return JedisClusterCRC16.getSlot(key.getBytes(UTF_8));
  }

  /** Returns the smallest non-negative number whose decimal text hashes to the slot. */
  public static int tag(int slot) {
    return Tags.BY_SLOT[slot];
  }

  /** Computed on first use, which only a Cluster makes. */
  private static final class Tags {
    static final int[] BY_SLOT = search();

    private static int[] search() {
      int[] tags = new int[COUNT];
      Arrays.fill(tags, -1);
      int missing = COUNT;
      for (int number = 0; missing > 0; number++) {
        int slot = of(Integer.toString(number));
        if (tags[slot] < 0) {
          tags[slot] = number;
          missing--;
        }
      }
      return tags;
    }
  }
}
