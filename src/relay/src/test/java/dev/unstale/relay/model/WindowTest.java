package dev.unstale.relay.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final long FIRST = 10;
  private static final long END = 30;

  @Property(seed = "1", tries = 500)
  void everyTransactionFallsInExactlyOneWindow(
      @ForAll @Size(max = 8) List<Set<@LongRange(min = FIRST, max = END - 1) Long>> finishing) {
    TreeSet<Long> finished = new TreeSet<>(Set.of(FIRST - 1));
    Position from = Position.of(FIRST);
    for (Set<Long> txids : finishing) {
      List<Long> expected = txids.stream().filter(finished::add).sorted().toList();
      long xmax = finished.last() + 1;
      long[] running = LongStream.range(FIRST, xmax).filter(x -> !finished.contains(x)).toArray();
      Position to = Position.parse(Position.of(xmax, running).toString());

      assertThat(
              new Window(from, to)
                  .start().ranges().stream()
                      .flatMap(
                          range -> LongStream.range(range.fromTxid(), range.beforeTxid()).boxed()))
          .containsExactlyElementsOf(expected);
      assertThat(from.isBefore(to)).isEqualTo(!expected.isEmpty());
      assertThat(to.isBefore(from)).isFalse();
      from = to;
    }
  }

  @Test
  void aCursorResumesInsideATransaction() {
    Cursor cursor = new Window(Position.of(20, 11, 12), Position.of(30, 25)).start();
    assertThat(cursor.after(21, 7).ranges())
        .containsExactly(new Cursor.Range(21, 7, 25), new Cursor.Range(26, 0, 30));
  }
}
