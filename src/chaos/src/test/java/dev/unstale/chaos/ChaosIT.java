package dev.unstale.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

class ChaosIT {
  @Test
  void nothingIsLostOrStaleAfterFaults() throws Exception {
    long seed = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);

    var broken = new Run(seed, 20_000, 18, false, Path.of("target/logs")).perform();

    assertThat(broken).as("scripts/chaos --seed %d", seed).isEmpty();
  }
}
