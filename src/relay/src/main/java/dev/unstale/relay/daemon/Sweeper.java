package dev.unstale.relay.daemon;

import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Prefixes;
import dev.unstale.relay.model.Refusal;
import dev.unstale.relay.model.Row;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Sweep;
import dev.unstale.relay.model.SweepPlan;
import dev.unstale.relay.model.Sweeps;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs sweeps between batches, one short scan at a time, all waiting ones in a single pass. */
final class Sweeper {
  private static final int MAX_ANNOUNCED = 100;
  private static final int MAX_ANNOUNCED_LENGTH = 256;
  private static final long SAVE_EVERY_NANOS = 250_000_000;
  private static final String START = "0";
  private static final Pattern FITS_ANY_OUTBOX = Pattern.compile("[ -~]{1,65536}");

  private final Context context;
  private final Lease lease;
  private final Shards shards;

  private Prefixes open = new Prefixes();
  private List<String> announced = List.of();
  private List<Sweep> running = List.of();
  private @Nullable SweepPlan plan;
  private String identity = "";
  private int shard;
  private String cursor = START;
  private long savedNanos;

  Sweeper(Context context, Lease lease, Shards shards) {
    this.context = context;
    this.lease = lease;
    this.shards = shards;
  }

  /** What readers must bypass: it covers every sweep that has not ended. */
  List<String> prefixes() {
    return announced;
  }

  void request(Collection<Sweep> sweeps) {
    if (!sweeps.isEmpty()) {
      context.sweeps().request(sweeps);
      announce(sweeps.stream().map(this::prefixOf).toList());
    }
  }

  /** Takes up the sweeps that are open. An old cursor is useless if Redis went back in time. */
  void beginPass(boolean mayResume) {
    Sweeps.Pass pass = context.sweeps().beginPass(lease);
    running = pass.sweeps();
    open = new Prefixes();
    announce(pass.sweeps().stream().map(this::prefixOf).toList());
    if (!pass.waiting().isEmpty()) {
      String common = Prefixes.common(pass.waiting().stream().map(Sweep::literalPrefix).toList());
      // Tags may lie between the two, and they take no key prefix.
      announce(
          List.of(RedisKeys.TAGS.startsWith(common) ? "" : context.space().keys().data(common)));
    }
    if (pass.sweeps().isEmpty()) {
      plan = null;
      return;
    }
    plan = new SweepPlan(pass.sweeps(), context.space(), shards.clustered());
    restartScan();
    String[] saved = pass.cursor() == null ? new String[0] : pass.cursor().split(" ", -1);
    if (mayResume && saved.length == 3 && saved[0].equals(identity)) {
      shard = Integer.parseInt(saved[1]);
      cursor = saved[2];
    } else if (saved.length > 0) {
      saveCursor();
    }
  }

  /** Returns whether there is more to do. */
  boolean step() {
    if (plan != null) {
      scan(plan);
    } else if (!announced.isEmpty()) {
      beginPass(false);
    }
    return plan != null;
  }

  private void scan(SweepPlan current) {
    Shards.SweepStep step = shards.sweep(shard, cursor, current);
    context
        .retries()
        .record(step.refused().entrySet().stream().map(this::refusal).distinct().toList());
    cursor = step.cursor();
    if (cursor.equals(START) && ++shard == shards.all().size()) {
      endPass();
    } else if (context.nanos() - savedNanos >= SAVE_EVERY_NANOS) {
      saveCursor();
    }
  }

  private void endPass() {
    // Resharding may have carried keys from ahead of the scan to behind it.
    if (shards.scanIdentity().equals(identity)) {
      context.sweeps().endPass(lease);
      beginPass(false);
    } else {
      restartScan();
    }
  }

  private void restartScan() {
    identity = shards.scanIdentity();
    shard = 0;
    cursor = START;
    savedNanos = context.nanos();
  }

  private void saveCursor() {
    context.sweeps().saveCursor(lease, identity + " " + shard + " " + cursor);
    savedNanos = context.nanos();
  }

  /** Every entry of the stream repeats these, so too many are widened into one. */
  private void announce(List<String> prefixes) {
    prefixes.forEach(prefix -> open.add(Prefixes.shortened(prefix, MAX_ANNOUNCED_LENGTH)));
    if (open.size() > MAX_ANNOUNCED) {
      open.add(Prefixes.common(open.toList()));
    }
    announced = open.toList();
  }

  private String prefixOf(Sweep sweep) {
    return sweep.equals(Sweep.VOID) ? "" : context.space().keys().data(sweep.literalPrefix());
  }

  /** A key that the outbox might not take cannot be retried by name, so its sweep stands for it. */
  private Refusal refusal(Map.Entry<String, String> refused) {
    String cacheKey = context.space().cacheKey(refused.getKey());
    if (!FITS_ANY_OUTBOX.matcher(cacheKey).matches()) {
      for (Sweep sweep : running) {
        if (!sweep.equals(Sweep.VOID) && sweep.covers(cacheKey)) {
          return new Refusal(sweep.toRow(), refused.getValue(), Refusal.Kind.FORBIDDEN);
        }
      }
    }
    return new Refusal(Row.evict(cacheKey), refused.getValue(), Refusal.Kind.REFUSED);
  }
}
