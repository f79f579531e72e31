package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BloomShapeTest {

  /** The SHA-1 of "abc" is a9993e364706816aba3e2571..., the first example in its standard. */
  @Test
  void theHashesAreTheFirstTwelveBytesOfTheSha1() {
    assertThat(BloomHash.of("abc")).isEqualTo(new BloomHash(0xa9993e364706L, 0x816aba3e2571L));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.5, 0.1, 0.01, 0.001})
  void aFullFilterHasTheRateThatItWasSizedFor(double rate) {
    int capacity = 50_000;
    int probes = 300_000;
    BloomShape shape = BloomShape.sized(capacity, rate);
    byte[] bitmap = new byte[shape.bytes()];
    IntStream.range(0, capacity).forEach(id -> shape.add(BloomHash.of("" + id), bitmap));

    long falsePositives =
        IntStream.range(0, probes).filter(id -> holds(shape, bitmap, "-" + id)).count();
    double shareSet = (double) BitSet.valueOf(bitmap).cardinality() / shape.bits();

    assertThat(IntStream.range(0, capacity).allMatch(id -> holds(shape, bitmap, "" + id))).isTrue();
    assertThat((double) falsePositives / probes).isCloseTo(rate, withinPercentage(20));
    assertThat(shape.falsePositiveRate(shareSet)).isCloseTo(rate, withinPercentage(5));
    assertThat(shape.items(shareSet)).isCloseTo(capacity, withinPercentage(2));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-7, 0.6, 1, -1, Double.NaN})
  void aRateOutOfRangeIsRefused(double rate) {
    assertThatIllegalArgumentException().isThrownBy(() -> BloomShape.sized(1, rate));
  }

  @Test
  void aFilterThatRedisCannotHoldIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BloomShape.sized(Long.MAX_VALUE, 0.01))
        .withMessageContaining("several filters");
  }

  private static boolean holds(BloomShape shape, byte[] bitmap, String item) {
    BloomHash hash = BloomHash.of(item);
    return IntStream.range(0, shape.hashes())
        .mapToLong(index -> hash.bit(index, shape.bits()))
        .allMatch(bit -> (bitmap[(int) (bit / 8)] >> (7 - bit % 8) & 1) == 1);
  }
}
