package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Page;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes one page all the way: to Redis, to the stream, and to the jobs that it leaves behind. */
final class Applier {
  private static final Logger LOG = LoggerFactory.getLogger(Applier.class);

  private final Context context;
  private final Markers markers;
  private final Sweeper sweeper;
  private final Repeats repeats;
  private final Batcher batcher;

  Applier(Context context, Markers markers, Sweeper sweeper, Repeats repeats, Batcher batcher) {
    this.context = context;
    this.markers = markers;
    this.sweeper = sweeper;
    this.repeats = repeats;
    this.batcher = batcher;
  }

  /** The mark is asked for late, since it must cover the sweeps that this page opens. */
  void apply(Work work, Supplier<Markers.Mark> mark, Runnable meanwhile) {
    long startNanos = context.nanos();
    Pass pass = work.pass();
    sweeper.request(work.sweeps());
    Batch batch = work.batch();
    if (pass == Pass.AGAIN) {
      batch = repeats.spare(batch);
    } else {
      repeats.observe(batch);
    }

    Markers.Outcome outcome = markers.apply(batch, mark.get(), meanwhile);

    outcome.failed().forEach(this::warnIfBloom);
    // The first attempt has left a job already, and a second eviction is not worth one.
    if (pass != Pass.AGAIN) {
      context.retries().record(work.outOfBounds());
      context.retries().record(batcher.refusals(work.page(), outcome));
    }
    if (pass == Pass.LIVE) {
      report(work.page(), outcome, context.nanos() - startNanos);
    }
  }

  /** Deletes the plain evictions of a page out of turn, which is always safe. */
  void deleteEarly(Page page, Markers.Mark mark) {
    Set<String> deletes = batcher.sort(page, Pass.AGAIN).batch().deletes();
    if (!deletes.isEmpty()) {
      Markers.Outcome outcome = markers.apply(new Batch(List.of(), deletes), mark, () -> {});
      context.events().keysFound(outcome.found());
    }
  }

  private void warnIfBloom(String key, String error) {
    if (key.startsWith(context.space().keys().blooms())) {
      LOG.warn(
          "Redis refused to add to {} ({}). The Bloom filters on that primary now answer maybe. Run: unstale bloom rebuild",
          key,
          error);
    }
  }

  private void report(Page page, Markers.Outcome outcome, long elapsedNanos) {
    context.events().applied(Op.EVICT, page.keys().size());
    page.rows().forEach(row -> context.events().applied(row.op(), 1));
    context.events().keysFound(outcome.found());
    context.events().batchConfirmed(Duration.ofNanos(page.ageMicros() * 1000 + elapsedNanos));
  }
}
