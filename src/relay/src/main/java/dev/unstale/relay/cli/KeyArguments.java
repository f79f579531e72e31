package dev.unstale.relay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.model.KeySpace;

/** The outbox's rules for a key, applied before any server is asked, or where none will be. */
final class KeyArguments {

  private static final int MAX_KEY_BYTES = 65_536;

  private KeyArguments() {}

  static void checkSize(String key) {
    if (key.isEmpty() || key.getBytes(UTF_8).length > MAX_KEY_BYTES) {
      throw new BadSetting("A key, prefix or tag must not be empty, or longer than 64 KB");
    }
  }

  static void checkEvictable(String key, boolean isPrefix, KeySpace space) {
    checkSize(key);
    if (key.startsWith(RedisKeys.OWN) && (isPrefix || !key.startsWith(RedisKeys.TAGS))) {
      throw new BadSetting(Text.key(key) + " belongs to Unstale. To evict a tag, use --tag NAME");
    }
    if (!space.allows(key)) {
      throw new BadSetting(
          Text.key(key)
              + " is outside allowed-prefixes, which are: "
              + String.join(", ", space.allowedPrefixes()));
    }
  }
}
