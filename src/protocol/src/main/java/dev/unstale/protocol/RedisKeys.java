package dev.unstale.protocol;

/** The names of the keys that one target uses in Redis. */
public record RedisKeys(String target, String keyPrefix) {

  /** Starts every key that is Unstale's own. */
  public static final String OWN = "unstale:";

  /** Starts the key of every tag. */
  public static final String TAGS = OWN + "tag:";

  /** Starts the key of every fence. */
  public static final String FENCES = OWN + "fence:";

  /** Refuses names under which one kind of key could be taken for another. */
  public RedisKeys {
    if (!target.matches("[A-Za-z0-9_.-]{1,64}") || target.matches("tag|fence")) {
      throw new IllegalArgumentException(
          "a target's name is 1 to 64 letters, digits, _ . or -, and is not tag or fence");
    }
    if (keyPrefix.startsWith(OWN) || (!keyPrefix.isEmpty() && OWN.startsWith(keyPrefix))) {
      throw new IllegalArgumentException(
          "a key prefix must not lead into Unstale's own keys, which start with " + OWN);
    }
  }

  /** The key in Redis for an outbox row's {@code cache_key}. Tags take no prefix. */
  public String data(String cacheKey) {
    return keyPrefix.isEmpty() || cacheKey.startsWith(TAGS) ? cacheKey : keyPrefix + cacheKey;
  }

  /** The L1 stream. */
  public String stream() {
    return OWN + target + ":evictions";
  }

  /** The relay's record of how far this primary has been invalidated. */
  public String marker(Primary primary) {
    return on(primary, OWN + target + ":marker");
  }

  /** The same for readers: see {@link Upto}. */
  public String upto(Primary primary) {
    return on(primary, OWN + target + ":upto");
  }

  /** Starts the keys of this target's Bloom filters. */
  public String blooms() {
    return OWN + target + ":bloom:";
  }

  /** The Bloom filter that readers ask. */
  public String bloom(String name) {
    return blooms() + "{" + name + "}";
  }

  /** The one being built to replace it, in the same slot. */
  public String bloomDraft(String name) {
    return bloom(name) + ":draft";
  }

  /** The key of a tag's generation token. */
  public static String tag(String name) {
    return TAGS + name;
  }

  /** The key that holds the highest version seen for a data key, in that key's slot. */
  public static String fence(String dataKey, boolean clustered) {
    return clustered
        ? FENCES + "{" + Slots.tag(Slots.of(dataKey)) + "}:" + dataKey
        : FENCES + dataKey;
  }

  /** The data key that a fence guards. */
  public static String fenced(String fenceKey, boolean clustered) {
    return fenceKey.substring(clustered ? fenceKey.indexOf("}:") + 2 : FENCES.length());
  }

  private static String on(Primary primary, String name) {
    return primary.homeSlot() < 0 ? name : name + ":{" + Slots.tag(primary.homeSlot()) + "}";
  }
}
