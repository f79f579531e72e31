package dev.unstale.relay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "0,PT0S",
    "500ms,PT0.5S",
    "30s,PT30S",
    "5m,PT5M",
    "PT5M,PT5M",
    "1h30m,PT90M",
    "1.5h,PT90M",
    "2d,PT48H",
    "5 Minutes,PT5M"
  })
  void reads(String written, Duration expected) {
    assertThat(Durations.parse(written)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "30", "-5m", "PT-5M", "P1M", "5 months", "1m30", "1,5s", "999999999d"})
  void refusesWhatIsUnclearOrOutOfRange(String written) {
    assertThatThrownBy(() -> Durations.parse(written)).isInstanceOf(IllegalArgumentException.class);
  }
}
