package dev.unstale.protocol;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which primary owns which key. Two topologies are equal if they route every key alike. */
public final class Topology {
  private final List<Primary> primaries;
  private final short[] indexBySlot;

  private Topology(List<Primary> primaries, short[] indexBySlot) {
    this.primaries = primaries;
    this.indexBySlot = indexBySlot;
  }

  /** One primary that owns every key. */
  public static Topology single(Endpoint endpoint) {
    return new Topology(List.of(new Primary(endpoint, -1)), new short[0]);
  }

  /** A Cluster, from the owner of each of its {@link Slots#COUNT} slots. */
  public static Topology cluster(List<Endpoint> ownerBySlot) {
    Map<Endpoint, Integer> homeSlots = new HashMap<>();
    for (int slot = Slots.COUNT - 1; slot >= 0; slot--) {
      homeSlots.putIfAbsent(ownerBySlot.get(slot), slot);
    }
    List<Primary> primaries =
        homeSlots.entrySet().stream()
            .map(home -> new Primary(home.getKey(), home.getValue()))
            .sorted(Comparator.comparingInt(Primary::homeSlot))
            .toList();
    List<Endpoint> endpoints = primaries.stream().map(Primary::endpoint).toList();
    short[] indexBySlot = new short[Slots.COUNT];
    for (int slot = 0; slot < Slots.COUNT; slot++) {
      indexBySlot[slot] = (short) endpoints.indexOf(ownerBySlot.get(slot));
    }
    return new Topology(primaries, indexBySlot);
  }

  public boolean clustered() {
    return indexBySlot.length > 0;
  }

  /** Returns the primaries in the order of their home slots. */
  public List<Primary> primaries() {
    return primaries;
  }

  /** Returns where the key's owner stands in {@link #primaries()}. */
  public int indexOf(String key) {
    return clustered() ? indexBySlot[Slots.of(key)] : 0;
  }

  public Primary primaryOf(String key) {
    return primaries.get(indexOf(key));
  }

  /** Returns a number that changes when slots move, and is the same in every process. */
  public int slotDigest() {
    return Arrays.hashCode(indexBySlot);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Topology that
        && primaries.equals(that.primaries)
        && Arrays.equals(indexBySlot, that.indexBySlot);
  }

  @Override
  public int hashCode() {
    return primaries.hashCode();
  }

  @Override
  public String toString() {
    return primaries.stream().map(Primary::endpoint).toList().toString();
  }
}
