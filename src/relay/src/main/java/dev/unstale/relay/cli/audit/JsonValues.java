package dev.unstale.relay.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import com.google.gson.Strictness;
import java.math.BigDecimal;
import java.util.Objects;

/** Compares JSON by meaning: no two writers agree on spaces, or on the order of names. */
final class JsonValues {

  /** Numbers are exact, because ids that differ can be the same double. */
  private static final Gson GSON =
      new GsonBuilder()
          .setStrictness(Strictness.STRICT)
          .setObjectToNumberStrategy(in -> new BigDecimal(in.nextString()).stripTrailingZeros())
          .create();

  private JsonValues() {}

  static boolean same(byte[] one, byte[] other) {
    try {
      return one.length > 0 && other.length > 0 && Objects.equals(parse(one), parse(other));
    } catch (JsonParseException | NumberFormatException notJson) {
      return false;
    }
  }

  private static Object parse(byte[] json) {
    return GSON.fromJson(new String(json, UTF_8), Object.class);
  }
}
