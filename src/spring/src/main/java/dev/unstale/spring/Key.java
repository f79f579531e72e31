package dev.unstale.spring;

/**
 * A key as Spring Data Redis spells it, so that SQL can name it. Different keys can share that
 * text, as ("a, b", "c") and ("a", "b, c") do. They are then evicted together, and the digest keeps
 * them from reading each other's value.
 *
 * @param digest empty for a key whose text says all
 * @param isAmbiguous whether a key with other parts might have the same text
 */
record Key(String text, String digest, boolean isAmbiguous) {
  private static final int DIGEST_CHARS = 32;

  /** Leaves room for the cache's name in the 64 KB of an outbox row's key. */
  private static final int MAX_CHARS = 20_000;

  static Key of(Object key) {
    if (Fields.isScalar(key.getClass())) {
      String text = Spelling.scalar(key);
      return new Key(storable(text), "", text.startsWith("SimpleKey ["));
    }
    Spelling spelling = new Spelling();
    String text = storable(spelling.whole(key));
    return new Key(text, Digests.hex(spelling.parts(), DIGEST_CHARS), spelling.isAmbiguous());
  }

  /** A digest stands for text that PostgreSQL could not hold, such as a long list of ids. */
  private static String storable(String text) {
    boolean fits = text.length() <= MAX_CHARS;
    for (int i = 0; fits && i < text.length(); ) {
      int point = text.codePointAt(i);
      fits = point != 0 && (point < Character.MIN_SURROGATE || point > Character.MAX_SURROGATE);
      i += Character.charCount(point);
    }
    return fits ? text : "sha256:" + Digests.hex(text, 2 * DIGEST_CHARS);
  }
}
