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

  static Key of(Object key) {
    if (Fields.isScalar(key.getClass())) {
      String text = Spelling.scalar(key);
      return new Key(text, "", text.startsWith("SimpleKey ["));
    }
    Spelling spelling = new Spelling();
    String text = spelling.whole(key);
    return new Key(text, Digests.hex(spelling.parts(), DIGEST_CHARS), spelling.isAmbiguous());
  }
}
