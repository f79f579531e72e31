package dev.unstale.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SamplesTest {
  @Test
  void printsTheMedianAndTheRangeToThreeDigits() {
    assertThat(Samples.of(1_234_567, 0.012345, 98.76)).hasToString("98.8 (0.0123–1,230,000)");
    assertThat(Samples.of(4, 1, 2, 9).median()).isEqualTo(3);
  }

  @Test
  void percentilesAreByNearestRank() {
    Samples samples = Samples.of(IntStream.rangeClosed(1, 200).asDoubleStream().toArray());

    assertThat(samples.percentile(50)).isEqualTo(100);
    assertThat(samples.percentile(99)).isEqualTo(198);
    assertThat(Samples.of(1, 2, 3).percentile(99)).isEqualTo(3);
  }
}
