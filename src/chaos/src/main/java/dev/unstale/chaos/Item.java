package dev.unstale.chaos;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A row that changes again and again. Even ids are filled by readers, and odd ids are pushed. */
record Item(int id) {
  static final int COUNT = 4_000;
  static final String FILLED = "filled";
  static final String PUSHED = "pushed";

  static List<Item> all() {
    return IntStream.range(0, COUNT).mapToObj(Item::new).toList();
  }

  /** A few are hot, which brings out races; most are cold, so that a stale copy would last. */
  static Item skewed(SplittableRandom random) {
    return new Item((int) (COUNT * Math.pow(random.nextDouble(), 4)));
  }

  boolean isPushed() {
    return id % 2 == 1;
  }

  String key() {
    return (isPushed() ? PUSHED : FILLED) + ":" + id;
  }
}
