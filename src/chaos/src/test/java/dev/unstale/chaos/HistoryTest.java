package dev.unstale.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final Item ITEM = new Item(7);

  private final History history = new History();

  @Test
  void stalenessCountsFromTheFirstCommitThatReplacedTheValue() {
    history.committed(ITEM, 1, 1_000);
    history.committed(ITEM, 2, 2_000);
    history.committed(ITEM, 3, 3_000);

    assertThat(staleness(1, 0, 9_000)).isEqualTo(7_000);
    assertThat(staleness(1, 0, 1_500)).isZero();
    assertThat(staleness(3, 0, 9_000)).isZero();
  }

  @Test
  void aCommitThatWasNeverAcknowledgedIsDatedByTheNext() {
    history.committed(ITEM, 3, 3_000);

    assertThat(staleness(1, 0, 9_000)).isEqualTo(6_000);
  }

  @Test
  void theLoadersTimeDoesNotCount() {
    history.committed(ITEM, 1, 1_000);

    assertThat(staleness(0, 300, 9_000)).isEqualTo(7_700);
  }

  private long staleness(long version, long loadMillis, long startMillis) {
    var read = new Read(ITEM, new Value(version, loadMillis), startMillis, false);
    return history.stalenessMillis(Read.parse(read.line()));
  }
}
