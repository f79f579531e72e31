package dev.unstale.client;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.ToNumberPolicy;
import com.google.gson.TypeAdapter;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongFunction;

/** Gson, set up so that a value comes back as it went in. */
final class Json {

  private static final Gson GSON =
      new GsonBuilder()
          .disableHtmlEscaping()
          .serializeNulls()
          .serializeSpecialFloatingPointValues()
          .enableComplexMapKeySerialization()
          .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
          .registerTypeAdapter(Instant.class, iso(IsoTimes::instant))
          .registerTypeAdapter(LocalDate.class, iso(LocalDate::parse))
          .registerTypeAdapter(LocalTime.class, iso(LocalTime::parse))
          .registerTypeAdapter(LocalDateTime.class, iso(IsoTimes::local))
          .registerTypeAdapter(OffsetTime.class, iso(OffsetTime::parse))
          .registerTypeAdapter(OffsetDateTime.class, iso(OffsetDateTime::parse))
          .registerTypeAdapter(ZonedDateTime.class, iso(ZonedDateTime::parse))
          .registerTypeAdapter(Duration.class, iso(Duration::parse))
          .registerTypeAdapter(Period.class, iso(Period::parse))
          .registerTypeAdapter(Year.class, iso(text -> Year.of(Integer.parseInt(text))))
          .registerTypeAdapter(YearMonth.class, iso(YearMonth::parse))
          .registerTypeAdapter(MonthDay.class, iso(MonthDay::parse))
          .registerTypeHierarchyAdapter(ZoneId.class, iso(ZoneId::of))
          // Gson's own forms of these drop fractions of a second and depend on the time zone.
          .registerTypeAdapter(java.util.Date.class, date(java.util.Date::new))
          .registerTypeAdapter(Date.class, date(Date::new))
          .registerTypeAdapter(Time.class, date(Time::new))
          .registerTypeAdapter(Timestamp.class, instant(Timestamp::toInstant, Timestamp::from))
          .create();

  private Json() {}

  /** Throws for a type that Gson cannot handle. */
  static void check(TypeToken<?> type) {
    Objects.requireNonNull(GSON.getAdapter(type));
  }

  /** Through {@link Gson}, whose settings an adapter alone would not apply. */
  static <V> String write(V value, TypeToken<V> type) {
    StringBuilder json = new StringBuilder();
    GSON.toJson(value, type.getType(), json);
    return json.toString();
  }

  static <V> V read(String json, TypeToken<V> type) {
    return GSON.fromJson(json, type);
  }

  private static <T> TypeAdapter<T> iso(Function<String, T> parse) {
    return text(Object::toString, parse);
  }

  @SuppressWarnings("JavaUtilDate") // JDBC's subclasses refuse toInstant.
  private static <T extends java.util.Date> TypeAdapter<T> date(LongFunction<T> ofMillis) {
    return instant(
        date -> Instant.ofEpochMilli(date.getTime()), at -> ofMillis.apply(at.toEpochMilli()));
  }

  private static <T> TypeAdapter<T> instant(Function<T, Instant> to, Function<Instant, T> from) {
    return text(to.andThen(Instant::toString), text -> from.apply(Instant.parse(text)));
  }

  private static <T> TypeAdapter<T> text(Function<T, String> format, Function<String, T> parse) {
    return new TypeAdapter<T>() {
      @Override
      public void write(JsonWriter out, T value) throws IOException {
        out.value(format.apply(value));
      }

      @Override
      public T read(JsonReader in) throws IOException {
        return parse.apply(in.nextString());
      }
    }.nullSafe();
  }
}
