package dev.unstale.protocol;

import java.util.regex.Pattern;

/**
 * Where a Bloom filter lives in Redis, and when it may be believed.
 *
 * <p>A bitmap that lacks one item hides a real row for ever, as it has no TTL. So the marker of
 * each primary holds a random token, which a rebuild copies into the filter's header, and a filter
 * counts only while the two agree. The token goes with the marker when that is lost, does not
 * follow a filter to another primary, and is deleted by a relay that cannot vouch for every add.
 */
public final class BloomFormat {

  /** The field of {@link RedisKeys#marker} that holds the token. */
  public static final String TOKEN_FIELD = "blooms";

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_.:-]{1,128}");
  private static final Script LAYOUT = Script.load(BloomFormat.class, "bloom.lua");

  private BloomFormat() {}

  /** Returns the name, or throws {@link IllegalArgumentException} if no filter can have it. */
  public static String checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "A Bloom filter's name is 1 to 128 letters, digits and the signs _ . : -");
    }
    return name;
  }

  /** Returns a script with these flags, whose body may call the functions of bloom.lua. */
  public static Script script(String flags, String body) {
    return new Script("#!lua flags=" + flags + "\n" + LAYOUT.source() + body);
  }
}
