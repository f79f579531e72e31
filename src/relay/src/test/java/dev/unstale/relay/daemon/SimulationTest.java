package dev.unstale.relay.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.unstale.relay.daemon.SimulatedPrimary.Flaw;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.LoggerFactory;

class SimulationTest {
  private static final int SEEDS = Integer.getInteger("simulation.seeds", 10_000);

  @BeforeAll
  static void silenceRepairs() {
    ((Logger) LoggerFactory.getLogger(Term.class)).setLevel(Level.OFF);
  }

  @Test
  void noSeedLeavesAStaleKey() {
    assertThat(failures(Flaw.NONE).limit(10)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void takingASafeguardAwayBreaksIt(Flaw flaw) {
    assertThat(failures(flaw).findFirst()).isPresent();
  }

  @Test
  void aSeedAlwaysGivesTheSameRun() {
    assertThat(failures(Flaw.NO_FENCE).limit(5).toList())
        .hasSize(5)
        .isEqualTo(failures(Flaw.NO_FENCE).limit(5).toList());
  }

  private static Stream<String> failures(Flaw flaw) {
    return LongStream.range(0, SEEDS)
        .boxed()
        .flatMap(
            seed ->
                new Simulation(seed, flaw).run().map(why -> "seed " + seed + ": " + why).stream());
  }
}
