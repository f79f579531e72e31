package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.BloomShape;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text at the start of a Bloom filter.
 *
 * @param token the marker's token when the rebuild began
 * @param build tells one rebuild from another
 */
record BloomHeader(BloomShape shape, String token, long capacity, String build) {
  private static final Pattern TEXT =
      Pattern.compile("bloom1 (\\d{1,10}) (\\d\\d?) (\\p{XDigit}+) (\\d{1,18}) (\\p{XDigit}+) ");

  static Optional<BloomHeader> parse(String text) {
    Matcher fields = TEXT.matcher(text);
    if (!fields.lookingAt()) {
      return Optional.empty();
    }
    BloomShape shape =
        new BloomShape(Long.parseLong(fields.group(1)), Integer.parseInt(fields.group(2)));
    return Optional.of(
        new BloomHeader(shape, fields.group(3), Long.parseLong(fields.group(4)), fields.group(5)));
  }

  /** It ends with the rebuild's progress, so that a rollback of Redis cannot pass unnoticed. */
  String text(int mergedBytes) {
    String fields = "bloom1 " + shape.bits() + " " + shape.hashes() + " " + token;
    String text = fields + " " + capacity + " " + build + " " + mergedBytes;
    return text + " ".repeat(BloomShape.HEADER_BYTES - text.length());
  }
}
