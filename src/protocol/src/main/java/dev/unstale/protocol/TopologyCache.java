package dev.unstale.protocol;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The last known topology. Use renews it in the background, so only the first callers wait. */
final class TopologyCache {
  /** An old primary can go on answering after a failover, so no error may ever tell of one. */
  private static final long MAX_AGE_NANOS = Duration.ofSeconds(1).toNanos();

  private static final long MIN_AGE_NANOS = Duration.ofMillis(50).toNanos();

  private final RedisDeployment deployment;
  private final Consumer<Topology> onChange;
  private final boolean fixed;
  private volatile @Nullable Topology known;
  private volatile long askedAtNanos;
  private @Nullable CompletableFuture<Topology> asking;

  TopologyCache(RedisDeployment deployment, Consumer<Topology> onChange) {
    this.deployment = deployment;
    this.onChange = onChange;
    this.fixed = deployment.url().mode() == RedisUrl.Mode.STANDALONE;
    this.known = fixed ? deployment.discover() : null;
  }

  Topology get() {
    Topology topology = known;
    if (topology == null) {
      return await(ask());
    }
    renewIfOlder(MAX_AGE_NANOS);
    return topology;
  }

  /** Notes a failure or a redirect, which a new topology may explain. */
  void doubt() {
    renewIfOlder(MIN_AGE_NANOS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // if it fails, the known topology is still the best
  private void renewIfOlder(long ageNanos) {
    if (!fixed && System.nanoTime() - askedAtNanos > ageNanos) {
      ask();
    }
  }

  private synchronized CompletableFuture<Topology> ask() {
    askedAtNanos = System.nanoTime();
    if (asking == null || asking.isDone()) {
      asking = CompletableFuture.supplyAsync(this::discover, Background.THREADS);
    }
    return asking;
  }

  private Topology discover() {
    Topology found = deployment.discover();
    if (!found.equals(known)) {
      known = found;
      onChange.accept(found);
    }
    return found;
  }

  private Topology await(CompletableFuture<Topology> first) {
    Duration limit = deployment.connectTimeout().plus(deployment.readTimeout()).multipliedBy(2);
    try {
      return first.get(limit.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new RedisFailure(String.valueOf(cause.getMessage()), cause);
    } catch (TimeoutException e) {
      throw new RedisFailure("Timed out looking for the primaries of " + deployment.url(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RedisFailure("Interrupted looking for the primaries of " + deployment.url(), e);
    }
  }
}
