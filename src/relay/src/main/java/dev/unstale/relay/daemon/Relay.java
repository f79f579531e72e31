package dev.unstale.relay.daemon;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.relay.model.Dependency;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Outbox;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.Surprise;
import dev.unstale.relay.model.TargetTaken;
import dev.unstale.relay.postgres.DatabaseFailure;
import dev.unstale.relay.postgres.History;
import dev.unstale.relay.postgres.TableWatch;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One relay process: it stands by, leads for a term, and starts over whatever happens. */
public final class Relay {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
  private static final long STANDBY_POLL_NANOS = 100_000_000;
  private static final int POLLS_PER_PROBE = 10;

  /** Longer than a marker looks fresh for once its relay has stopped. */
  private static final long TAKEN_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(4);

  private final Context context;
  private final Servers servers;
  private final Outages outages;
  private final Historian historian;
  private final Thread thread = Thread.currentThread();
  private volatile boolean stopping;
  private volatile boolean leading;
  private boolean registered;
  private @Nullable Long takenSinceNanos;

  /**
   * How to reach the servers.
   *
   * @param schema makes sure that the schema is the right one
   */
  public record Servers(
      Runnable schema,
      Supplier<Shards> shards,
      Function<Lease, Outbox> outbox,
      History history,
      TableWatch watch) {}

  /** The thread that builds a relay must also be the one to run it. */
  public Relay(Context context, Servers servers) {
    this.context = context;
    this.servers = servers;
    this.outages = new Outages(context.events());
    this.historian = new Historian(servers.history, servers.watch, () -> leading);
  }

  /** Relays until stopped. It throws only what no waiting can mend. */
  public void run() {
    try (historian) {
      while (!stopping) {
        try {
          serve();
        } catch (DatabaseFailure e) {
          postgresFailed(e);
        } catch (RedisFailure e) {
          if (e.reply() != null) {
            outages.refused(Dependency.REDIS, String.valueOf(e.getMessage()));
          }
          redisFailed(String.valueOf(e.getMessage()));
        } catch (Surprise e) {
          LOG.info("Starting over: {}", e.getMessage());
        } catch (TargetTaken e) {
          waitOrGiveUp(e);
        }
        pause(outages.nextPauseNanos());
      }
    }
  }

  /** Asks {@link #run} to finish its batch, hand over and return. Any thread may call it. */
  public void stop() {
    stopping = true;
    LockSupport.unpark(thread);
  }

  static ThreadFactory daemonThreads(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /** Only a relay that can reach Redis competes for the lease. */
  private void serve() {
    servers.schema.run();
    context.ledger().register();
    if (!registered) {
      registered = true;
      historian.start();
    }
    try (Shards shards = servers.shards.get()) {
      for (int polls = 0; !stopping; polls++) {
        if (polls % POLLS_PER_PROBE == 0) {
          shards.probe();
          shards.checkTopology();
        }
        Optional<Lease> lease = context.ledger().acquire();
        if (lease.isPresent()) {
          lead(lease.get(), shards);
          return;
        }
        if (polls == 0) {
          LOG.info("Standing by for target {}", context.space().keys().target());
        }
        takenSinceNanos = null;
        outages.allWorking();
        pause(STANDBY_POLL_NANOS);
        if (polls % POLLS_PER_PROBE == 0) {
          // Behind PgBouncer a crash of PostgreSQL may show in nothing but the log id.
          context.ledger().register();
        }
      }
    }
  }

  private void lead(Lease lease, Shards shards) {
    try (Outbox outbox = servers.outbox.apply(lease);
        Keeper keeper = new Keeper()) {
      // A newer relay may have migrated while this one stood by.
      servers.schema.run();
      Term term = new Term(context, lease, outbox, shards, newToken());
      term.checkpoint();
      keeper.start(term, shards);
      // A fault that every term meets at its first row is one outage, not a new one each time.
      term.step();
      began(lease);

      Pacer pacer = new Pacer(context.nanos());
      while (!stopping) {
        Term.Step step = term.step();
        keeper.check(step);
        pause(pacer.pauseNanosAfter(step, context.nanos()));
      }
      term.heartbeat();
      term.checkpoint();
      context.ledger().release(lease);
    } catch (RedisFailure | TargetTaken e) {
      context.ledger().release(lease);
      throw e;
    } finally {
      leading = false;
      context.events().leading(false);
    }
  }

  private void began(Lease lease) {
    takenSinceNanos = null;
    leading = true;
    outages.allWorking();
    context.events().leading(true);
    LOG.info("Leading target {} (term {})", context.space().keys().target(), lease.term());
  }

  private void redisFailed(String cause) {
    outages.failed(Dependency.REDIS, cause);
    try {
      context.ledger().reportOutage(cause);
      outages.working(Dependency.POSTGRES);
    } catch (DatabaseFailure e) {
      postgresFailed(e);
    }
  }

  /**
   * A wrong password or a missing grant stops a start, but one that turns up later is an outage.
   */
  private void postgresFailed(DatabaseFailure failure) {
    if (failure.isWrongVersion() || !(failure.isOutage() || registered)) {
      throw failure;
    }
    String cause = String.valueOf(failure.getMessage());
    if (failure.isOutage()) {
      outages.failed(Dependency.POSTGRES, cause);
    } else {
      outages.refused(Dependency.POSTGRES, cause);
    }
  }

  private void waitOrGiveUp(TargetTaken taken) {
    if (takenSinceNanos == null) {
      takenSinceNanos = context.nanos();
    } else if (context.nanos() - takenSinceNanos > TAKEN_PATIENCE_NANOS) {
      throw taken;
    }
  }

  private void pause(long nanos) {
    if (!stopping) {
      LockSupport.parkNanos(nanos);
    }
  }

  private static String newToken() {
    return HexFormat.of().toHexDigits(new SecureRandom().nextLong());
  }
}
