package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IsoTimesTest {

  @Test
  void readsWhatTheJdkWrites() {
    Random random = new Random(1);
    int[] units = {1, 1_000, 1_000_000, 1_000_000_000};
    for (int i = 0; i < 10_000; i++) {
      int unit = units[i % units.length];
      long seconds = random.nextLong(-100_000_000_000L, 400_000_000_000L);
      Instant instant = Instant.ofEpochSecond(seconds, random.nextInt(1_000_000_000) / unit * unit);
      LocalDateTime local = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      assertThat(IsoTimes.instant(instant.toString())).isEqualTo(instant);
      assertThat(IsoTimes.local(local.toString())).isEqualTo(local);
    }
  }

  @Test
  void agreesWithTheJdkOnWhatOthersWrite() {
    for (String text :
        List.of("2016-12-31T23:59:60Z", "2027-01-04T24:00:00Z", "2027-01-04T10:00:00.5+02:00")) {
      assertThat(IsoTimes.instant(text)).isEqualTo(Instant.parse(text));
    }
    assertThatThrownBy(() -> IsoTimes.local("2027-02-30T10:00:00")).hasMessageContaining("30");
  }
}
