package dev.unstale.protocol;

import java.util.List;
import java.util.Map;

/**
 * One announcement on the L1 stream.
 *
 * @param keys the keys just changed in Redis; empty in a heartbeat
 * @param prefixes the prefixes being swept
 * @param uptoMillis all that committed before this time on Redis's clock has been announced
 */
public record StreamEntry(
    String epoch, long seq, List<String> keys, List<String> prefixes, long uptoMillis) {

  /** Reads an entry's fields, or throws {@link IllegalArgumentException}. */
  public static StreamEntry of(Map<String, String> fields) {
    return new StreamEntry(
        field(fields, "epoch"),
        Long.parseLong(field(fields, "seq")),
        JsonStrings.decode(field(fields, "keys")),
        JsonStrings.decode(field(fields, "prefixes")),
        Long.parseLong(field(fields, "upto")));
  }

  /** Whether nothing was announced between that entry and this one. */
  public boolean follows(StreamEntry previous) {
    return epoch.equals(previous.epoch) && seq == previous.seq + 1;
  }

  private static String field(Map<String, String> fields, String name) {
    String value = fields.get(name);
    if (value == null) {
      throw new IllegalArgumentException("The stream entry has no field " + name);
    }
    return value;
  }
}
