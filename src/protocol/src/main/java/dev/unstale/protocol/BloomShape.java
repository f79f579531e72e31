package dev.unstale.protocol;

/**
 * The size of a Bloom filter.
 *
 * @param bits the length of its bitmap, in whole bytes' worth
 * @param hashes how many bits an item sets
 */
public record BloomShape(long bits, int hashes) {

  /** The text before the bitmap, in the same string. */
  public static final int HEADER_BYTES = 128;

  /** A string in Redis holds at most 512 MB. */
  private static final long MAX_BITS = ((512L << 20) - HEADER_BYTES) * Byte.SIZE;

  /** In a smaller bitmap the bits of one item coincide too often. */
  private static final long MIN_BITS = 1 << 16;

  private static final double MIN_RATE = 1e-6;
  private static final double MAX_RATE = 0.5;
  private static final double LN_2 = Math.log(2);

  /** Of the number that takes least memory. Each costs Redis time, and the rest save only 4%. */
  private static final double SHARE_OF_HASHES = 0.7;

  /**
   * The shape that gives this rate of false positives when it holds that many items.
   *
   * @throws IllegalArgumentException if the rate is out of range, or Redis cannot hold the bitmap
   */
  public static BloomShape sized(long capacity, double falsePositiveRate) {
    if (!(falsePositiveRate >= MIN_RATE && falsePositiveRate <= MAX_RATE)) {
      throw new IllegalArgumentException(
          "the rate of false positives must be from 0.000001 to 0.5, not " + falsePositiveRate);
    }
    if (capacity < 1) {
      throw new IllegalArgumentException("the capacity must be at least 1, not " + capacity);
    }
    int hashes = (int) Math.round(SHARE_OF_HASHES * -Math.log(falsePositiveRate) / LN_2);
    double bitsPerItem = -hashes / Math.log1p(-Math.pow(falsePositiveRate, 1.0 / hashes));
    double bits = Math.max(MIN_BITS, bitsPerItem * capacity);
    if (bits > MAX_BITS) {
      throw new IllegalArgumentException(
          "at this rate a filter holds at most %d items, not %d; split them among several filters"
              .formatted((long) (MAX_BITS / bitsPerItem), capacity));
    }
    return new BloomShape((long) Math.ceil(bits / Byte.SIZE) * Byte.SIZE, hashes);
  }

  /** The length of the bitmap, without the header. */
  public int bytes() {
    return (int) (bits / Byte.SIZE);
  }

  /** Sets an item's bits, numbered as Redis does: bit 0 is the highest of the first byte. */
  public void add(BloomHash hash, byte[] bitmap) {
    for (int i = 0; i < hashes; i++) {
      long bit = hash.bit(i, bits);
      bitmap[(int) (bit / Byte.SIZE)] |= (byte) (0x80 >>> (bit % Byte.SIZE));
    }
  }

  /** The rate of false positives when this share of the bits is set. */
  public double falsePositiveRate(double shareSet) {
    return Math.pow(shareSet, hashes);
  }

  /** About how many distinct items it takes to set this share of the bits. */
  public long items(double shareSet) {
    return Math.round(-Math.log1p(-Math.min(shareSet, 1 - 1.0 / bits)) * bits / hashes);
  }
}
