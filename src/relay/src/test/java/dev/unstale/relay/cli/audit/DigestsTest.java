package dev.unstale.relay.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DigestsTest {

  @Test
  void keepsUpToItsLimitAndCountsTheRest() {
    Digests digests = new Digests(100);
    IntStream.range(0, 120).forEach(i -> digests.add(new byte[] {(byte) i}));

    assertThat(IntStream.range(0, 120).filter(i -> digests.contains(new byte[] {(byte) i})))
        .isEqualTo(IntStream.range(0, 100).boxed().toList());
    assertThat(digests.dropped()).isEqualTo(20);
  }
}
