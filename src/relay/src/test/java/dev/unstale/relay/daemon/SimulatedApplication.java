package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Writers, readers and one L1 cache, with the truth to check them against. */
final class SimulatedApplication {
  static final List<String> KEYS = List.of("a:1", "a:2", "a:3", "b:1", "b:2");

  /** A reader without a lease may take this long between its read and its write to Redis. */
  private static final long WRITE_BACK_MILLIS = Simulation.AGAIN_DELAY.toMillis() / 2;

  private record Transaction(long txid, Map<String, Long> writes) {}

  private record WriteBack(String key, String value, long readAtMillis) {}

  private final Simulation world;
  private final Random random;
  private final List<Transaction> open = new ArrayList<>();
  private final Map<String, Long> versions = new HashMap<>();
  private final Map<String, Long> replacedAtMillis = new HashMap<>();
  private final List<WriteBack> writeBacks = new ArrayList<>();
  final Map<String, String> l1 = new HashMap<>();
  private Marker lastEntry = Marker.MISSING;
  private List<String> bypassed = List.of();

  SimulatedApplication(Simulation world, Random random) {
    this.world = world;
    this.random = random;
  }

  /** A transaction gets its id well before it locks a row, so ids do not follow commits. */
  void write() {
    if (open.isEmpty() || (open.size() < 4 && random.nextInt(3) == 0)) {
      open.add(new Transaction(world.postgres.begin(), new HashMap<>()));
      return;
    }
    Transaction transaction = open.get(random.nextInt(open.size()));
    int choice = random.nextInt(20);
    if (choice < 11) {
      update(transaction, anyKey());
    } else if (choice < 19) {
      commit(transaction);
    } else {
      open.remove(transaction);
      world.postgres.rollBack(transaction.txid);
    }
  }

  /** With the lease, a fill is as good as atomic. */
  void read(boolean withLease) {
    String key = anyKey();
    Map<String, String> l2 = world.primaryOf(key).data.values;
    if (withLease) {
      l2.putIfAbsent(key, truth(key));
      if (bypassed.stream().noneMatch(key::startsWith)) {
        l1.putIfAbsent(key, l2.get(key));
      }
    } else if (writeBacks.isEmpty() || random.nextBoolean()) {
      writeBacks.add(new WriteBack(key, truth(key), world.nowMillis));
    } else {
      WriteBack late = writeBacks.remove(0);
      if (world.nowMillis - late.readAtMillis < WRITE_BACK_MILLIS) {
        world.primaryOf(late.key).data.values.put(late.key, late.value);
      }
    }
  }

  void hear(Shard.Advance entry) {
    Marker marker = entry.marker();
    if (!marker.epoch().equals(lastEntry.epoch()) || marker.seq() != lastEntry.seq() + 1) {
      l1.clear();
    }
    lastEntry = marker;
    bypassed = entry.prefixes();
    entry.announced().forEach(l1::remove);
    l1.keySet().removeIf(key -> bypassed.stream().anyMatch(key::startsWith));
  }

  void loseOpenTransactions() {
    open.clear();
  }

  void commitAll() {
    List.copyOf(open).forEach(this::commit);
  }

  String truth(String key) {
    return key + "@" + versions.getOrDefault(key, 0L);
  }

  long replacedAtMillis(String value) {
    return replacedAtMillis.getOrDefault(value, Long.MAX_VALUE);
  }

  String anyKey() {
    return KEYS.get(random.nextInt(KEYS.size()));
  }

  private void update(Transaction transaction, String key) {
    if (open.stream()
        .anyMatch(other -> !other.equals(transaction) && other.writes.containsKey(key))) {
      return;
    }
    long version = transaction.writes.getOrDefault(key, versions.getOrDefault(key, 0L)) + 1;
    transaction.writes.put(key, version);
    long txid = transaction.txid;
    int choice = random.nextInt(20);
    if (choice < 10) {
      world.postgres.insert(txid, Op.PUT, key, version, key + "@" + version);
    } else if (choice < 13) {
      world.postgres.insert(txid, Op.EVICT, key, version, null);
    } else if (choice < 19) {
      world.postgres.insert(txid, Op.EVICT, key, Row.NO_VERSION, null);
    } else {
      world.postgres.insert(txid, Op.EVICT_PREFIX, key.substring(0, 2), Row.NO_VERSION, null);
    }
  }

  private void commit(Transaction transaction) {
    open.remove(transaction);
    world.postgres.commit(transaction.txid);
    transaction.writes.forEach(
        (key, version) -> {
          for (long old = versions.getOrDefault(key, 0L); old < version; old++) {
            replacedAtMillis.put(key + "@" + old, world.nowMillis);
          }
          versions.put(key, version);
        });
  }
}
