package dev.unstale.relay.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.relay.model.Checkpoint;
import dev.unstale.relay.model.Cursor;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Position;
import dev.unstale.relay.model.Refusal;
import dev.unstale.relay.model.Retries;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.model.Sweeps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The outbox and one target's state, in memory, with PostgreSQL's rules for transaction ids. */
final class SimulatedPostgres implements Ledger, Retries, Sweeps {
  private record Stored(long txid, Row row) {}

  private static final class SweepState {
    boolean waiting;
    boolean running;
    long endedTxid = -1;
  }

  private final Runnable interference;
  private final int pageSize;
  private final TreeMap<Long, Stored> rows = new TreeMap<>();
  private final TreeSet<Long> running = new TreeSet<>();
  private final List<Row> retries = new ArrayList<>();
  private final Map<Sweep, SweepState> sweeps = new LinkedHashMap<>();
  private final List<Position> milestones = new ArrayList<>();
  private long nextTxid = 10;
  private long lastFinished = 9;
  private long lastDurable = 9;
  private long nextId = 1;
  private int log = 1;
  private Lease.PreviousLog previousLog;
  private long term;
  private boolean leased;
  private boolean repairing;
  private Checkpoint checkpoint = new Checkpoint(Position.of(3), Position.of(3));
  private Set<Integer> markerSlots = Set.of();
  private String sweepCursor;
  private long prunedTxid = 3;
  boolean anyPruned;
  boolean alarmed;

  SimulatedPostgres(Runnable interference, int pageSize) {
    this.interference = interference;
    this.pageSize = pageSize;
  }

  long begin() {
    running.add(nextTxid);
    return nextTxid++;
  }

  void insert(long txid, Op op, String key, long version, String value) {
    byte[] bytes = value == null ? null : value.getBytes(UTF_8);
    Row row = new Row(nextId++, op, key, version, bytes, Row.NO_TTL, true, 0, 0, null);
    rows.put(txid << 32 | row.id(), new Stored(txid, row));
  }

  void commit(long txid) {
    finish(txid);
    lastDurable = Math.max(lastDurable, txid);
  }

  void rollBack(long txid) {
    rows.subMap(txid << 32, (txid + 1) << 32).clear();
    finish(txid);
  }

  /** Ids that never reached the disk are handed out again. */
  void crash() {
    List.copyOf(running).forEach(this::rollBack);
    nextTxid = lastDurable + 1;
    lastFinished = lastDurable;
    previousLog = new Lease.PreviousLog(logId(), checkpoint.applied());
    log++;
    leased = false;
  }

  void addMilestone() {
    milestones.add(now());
    write();
  }

  @Override
  public Optional<Position> milestoneAfter(Position position, int n) {
    interference.run();
    return milestones.stream()
        .filter(position::isBefore)
        .limit(n)
        .reduce((earlier, later) -> later);
  }

  private Position now() {
    long xmax = lastFinished + 1;
    return Position.of(xmax, running.headSet(xmax).stream().mapToLong(x -> x).toArray());
  }

  void expireLease() {
    leased = false;
  }

  /** Prunes what lies below a checkpoint that was saved some time ago. */
  void pruneBelow(Checkpoint old) {
    long below = old.older(checkpoint).repeated().xmin();
    while (!repairing && !rows.isEmpty() && rows.firstEntry().getValue().txid < below) {
      prunedTxid = rows.pollFirstEntry().getValue().txid;
      anyPruned = true;
    }
  }

  Checkpoint checkpoint() {
    return checkpoint;
  }

  boolean hasOpenJobs() {
    return !retries.isEmpty() || sweeps.values().stream().anyMatch(s -> s.waiting || s.running);
  }

  Outbox outbox(Lease lease) {
    return new Outbox() {
      @Override
      public Position snapshot() {
        interference.run();
        if (!lease.logId().equals(logId())) {
          throw new Surprise("new log");
        }
        return now();
      }

      @Override
      public Page read(Cursor cursor, boolean repeating) {
        interference.run();
        List<Row> page = new ArrayList<>();
        for (Cursor.Range range : cursor.ranges()) {
          long after = range.fromTxid() << 32 | range.afterId();
          for (Stored stored :
              rows.subMap(after, false, range.beforeTxid() << 32, false).values()) {
            if (!running.contains(stored.txid)) {
              page.add(stored.row);
            }
            if (page.size() == pageSize) {
              return new Page(List.of(), page, 0, cursor.after(stored.txid, stored.row.id()));
            }
          }
        }
        return new Page(List.of(), page, 0, Cursor.END);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void register() {}

  @Override
  public Optional<Lease> acquire() {
    if (leased) {
      return Optional.empty();
    }
    leased = true;
    repairing = true;
    write();
    return Optional.of(
        new Lease(++term, logId(), checkpoint, previousLog, markerSlots, prunedTxid, anyPruned));
  }

  @Override
  public boolean renew(Lease lease, Progress progress) {
    if (!holds(lease)) {
      return false;
    }
    checkpoint = progress.checkpoint();
    repairing = progress.repairing();
    markerSlots = progress.markerSlots();
    write();
    return true;
  }

  @Override
  public void release(Lease lease) {
    leased &= !holds(lease);
  }

  @Override
  public void raiseAlarm(String cause) {
    alarmed = true;
  }

  @Override
  public void reportOutage(String cause) {}

  @Override
  public void record(List<Refusal> refusals) {
    if (!refusals.isEmpty()) {
      interference.run();
      refusals.forEach(refusal -> retries.add(refusal.row()));
    }
  }

  @Override
  public void requeueDue() {
    if (!retries.isEmpty()) {
      long txid = begin();
      retries.forEach(row -> insert(txid, Op.EVICT, row.cacheKey(), row.version(), null));
      retries.clear();
      commit(txid);
    }
  }

  @Override
  public void request(Collection<Sweep> requested) {
    interference.run();
    requested.forEach(s -> sweeps.computeIfAbsent(s, unused -> new SweepState()).waiting = true);
  }

  @Override
  public void reopenSince(Position position) {
    interference.run();
    sweeps.values().forEach(s -> s.waiting |= s.endedTxid >= 0 && !position.sees(s.endedTxid));
  }

  @Override
  public Pass beginPass(Lease lease) {
    interference.run();
    requireHeld(lease);
    if (sweepsThat(s -> s.running).isEmpty()) {
      sweepCursor = null;
      for (SweepState state : sweeps.values()) {
        state.running = state.waiting;
        state.waiting = false;
      }
    }
    return new Pass(sweepsThat(s -> s.running), sweepCursor, sweepsThat(s -> s.waiting));
  }

  @Override
  public void saveCursor(Lease lease, String cursor) {
    interference.run();
    requireHeld(lease);
    sweepCursor = cursor;
  }

  @Override
  public void endPass(Lease lease) {
    interference.run();
    requireHeld(lease);
    long txid = write();
    for (SweepState state : sweeps.values()) {
      state.endedTxid = state.running ? txid : state.endedTxid;
      state.running = false;
    }
  }

  private List<Sweep> sweepsThat(Predicate<SweepState> test) {
    return sweeps.keySet().stream().filter(sweep -> test.test(sweeps.get(sweep))).toList();
  }

  private boolean holds(Lease lease) {
    return lease.term() == term && lease.logId().equals(logId());
  }

  private void requireHeld(Lease lease) {
    if (!holds(lease)) {
      throw new Surprise("lease lost");
    }
  }

  private long write() {
    long txid = begin();
    commit(txid);
    return txid;
  }

  private void finish(long txid) {
    running.remove(txid);
    lastFinished = Math.max(lastFinished, txid);
  }

  private String logId() {
    return "log" + log;
  }
}
