package dev.unstale.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TopologyTest {
  private static final Endpoint A = new Endpoint("a", 1);
  private static final Endpoint B = new Endpoint("b", 1);

  @Test
  void eachSlotHasTheSmallestTagThatHashesToIt() {
    Map<Integer, Integer> smallest = new HashMap<>();
    for (int number = 200_000; number >= 0; number--) {
      smallest.put(Slots.of("x{" + number + "}y"), number);
    }
    assertThat(smallest).hasSize(Slots.COUNT);
    smallest.forEach((slot, tag) -> assertThat(Slots.tag(slot)).isEqualTo(tag));
  }

  @Test
  void ordersPrimariesByTheirHighestSlot() {
    assertThat(ownedByBExcept(7).primaries())
        .containsExactly(new Primary(A, 7), new Primary(B, Slots.COUNT - 1));
  }

  @Test
  void oneMovedSlotMakesADifferentTopology() {
    assertThat(ownedByBExcept(3, 7))
        .isEqualTo(ownedByBExcept(3, 7))
        .isNotEqualTo(ownedByBExcept(7));
  }

  @Test
  void redirectsNameAHostOrKeepTheOneThatAnswered() {
    assertThat(new ReplyError("MOVED 1 ::1:7000").redirect(A)).isEqualTo(new Endpoint("::1", 7000));
    assertThat(new ReplyError("ASK 1 :7000").redirect(A)).isEqualTo(new Endpoint("a", 7000));
    assertThat(new ReplyError("ERR b:1").redirect(A)).isNull();
  }

  private static Topology ownedByBExcept(int... slotsOfA) {
    List<Endpoint> owners = new ArrayList<>(Collections.nCopies(Slots.COUNT, B));
    Arrays.stream(slotsOfA).forEach(slot -> owners.set(slot, A));
    return Topology.cluster(owners);
  }
}
