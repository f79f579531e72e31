package dev.unstale.relay.cli.output;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/**
 * Writes a record as one line of JSON. Names and enums are in snake case, times in ISO 8601, and a
 * duration {@code lag} becomes the number {@code lag_seconds}.
 */
final class Json {

  private static final JsonSerializer<Instant> TIMES =
      (time, type, context) -> new JsonPrimitive(time.toString());
  private static final JsonSerializer<Duration> SECONDS =
      (duration, type, context) -> new JsonPrimitive(BigDecimal.valueOf(duration.toMillis(), 3));
  private static final JsonSerializer<Enum<?>> ENUMS =
      (constant, type, context) -> new JsonPrimitive(constant.name().toLowerCase(Locale.ROOT));

  private static final Gson GSON =
      new GsonBuilder()
          .serializeNulls()
          .disableHtmlEscaping()
          .setFieldNamingStrategy(Json::name)
          .registerTypeAdapter(Instant.class, TIMES)
          .registerTypeAdapter(Duration.class, SECONDS)
          .registerTypeHierarchyAdapter(Enum.class, ENUMS)
          .create();

  private Json() {}

  /** The result is printable ASCII, so neither a terminal nor a locale can change its meaning. */
  static String of(Object report) {
    StringBuilder ascii = new StringBuilder();
    GSON.toJson(report)
        .chars()
        .forEach(c -> ascii.append(c <= '~' ? Character.toString(c) : Text.escape(c)));
    return ascii.toString();
  }

  private static String name(Field field) {
    String name = FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES.translateName(field);
    return field.getType() == Duration.class ? name + "_seconds" : name;
  }
}
