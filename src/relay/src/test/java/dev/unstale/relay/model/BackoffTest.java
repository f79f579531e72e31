package dev.unstale.relay.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackoffTest {
  @Test
  void waitsDoubleFromAboutASecondUntilTheAttemptsAreUsedUp() {
    Backoff backoff = new Backoff(10);
    for (int attempts = 1; attempts < 10; attempts++) {
      long seconds = 1L << (attempts - 1);
      assertThat(backoff.after(attempts).orElseThrow().toMillis())
          .isBetween(seconds * 750, seconds * 1250);
    }
    assertThat(backoff.after(10)).isEmpty();
  }

  @Test
  void waitsAreCappedAndJittered() {
    List<Duration> waits =
        Stream.generate(() -> new Backoff(1000).after(999).orElseThrow()).limit(50).toList();
    assertThat(waits).allMatch(wait -> wait.toMinutes() < 11);
    assertThat(Set.copyOf(waits)).hasSizeGreaterThan(10);
  }
}
