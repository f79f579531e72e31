package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.reflect.TypeToken;
import java.math.BigDecimal;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CodecTest {

  record Line(String sku, BigDecimal price) {}

  record Order<T>(long id, List<T> lines, Map<LocalDate, String> notes, List<Object> extras) {}

  record Times(
      Instant instant,
      LocalTime time,
      LocalDateTime local,
      OffsetTime offsetTime,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      Duration duration,
      Period period,
      Year year,
      YearMonth month,
      MonthDay day,
      ZoneId zone,
      ZoneOffset zoneOffset,
      java.util.Date date,
      Timestamp timestamp,
      Instant missing) {}

  @Test
  void jsonKeepsRecordsAndGenerics() {
    Map<LocalDate, String> notes = new HashMap<>();
    notes.put(LocalDate.of(2026, 1, 2), null);
    Order<Line> order =
        new Order<>(
            Long.MAX_VALUE,
            List.of(new Line("<é😀>", new BigDecimal("1.10"))),
            notes,
            List.of(Long.MAX_VALUE, 0.5));
    Codec<Order<Line>> codec = Codec.json(new TypeToken<Order<Line>>() {});

    assertThat(codec.decode(codec.encode(order))).isEqualTo(order);
  }

  @Test
  void jsonKeepsTimesToTheNanosecond() {
    ZonedDateTime at = ZonedDateTime.parse("2026-10-25T02:30:00.123456789+01:00[Europe/Berlin]");
    Times times =
        new Times(
            at.toInstant(),
            at.toLocalTime(),
            at.toLocalDateTime(),
            at.toOffsetDateTime().toOffsetTime(),
            at.toOffsetDateTime(),
            at,
            Duration.ofNanos(1),
            Period.ofDays(3),
            Year.of(999),
            YearMonth.from(at),
            MonthDay.from(at),
            at.getZone(),
            at.getOffset(),
            java.util.Date.from(at.toInstant()),
            Timestamp.from(at.toInstant()),
            null);
    Codec<Times> codec = Codec.json(Times.class);

    assertThat(codec.decode(codec.encode(times))).isEqualTo(times);
  }

  @Test
  void jsonKeepsWhatJdbcReturns() {
    record Row(double ratio, Date day, Time time, java.util.Date anyDate) {}
    long at = 1_767_225_600_123L;
    Row row = new Row(Double.NaN, new Date(at), new Time(at), new Date(at));
    Codec<Row> codec = Codec.json(Row.class);

    assertThat(codec.decode(codec.encode(row))).isEqualTo(row);
  }

  @Test
  void jsonRefusesWhatIsNotOneWholeValue() {
    Codec<Line> codec = Codec.json(Line.class);

    for (String text : List.of("{\"sku\":\"a\"", "{} {}", "[]")) {
      assertThatThrownBy(() -> codec.decode(text.getBytes(UTF_8)))
          .isInstanceOf(RuntimeException.class);
    }
  }

  @Test
  void textAndBytesAreStoredAsTheyAre() {
    assertThat(Codec.utf8().encode("é")).containsExactly(0xC3, 0xA9);
    assertThat(Codec.bytes().decode(new byte[] {0, -1})).containsExactly(0, -1);
  }
}
