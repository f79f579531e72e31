package dev.unstale.client;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cache's codec, whose failures are counted and never thrown. */
final class CountedCodec<V> {

  private static final Logger LOG = LoggerFactory.getLogger(CountedCodec.class);

  private final Policy<V> policy;
  private final Counters counters;
  private final AtomicBoolean warned = new AtomicBoolean();

  CountedCodec(Policy<V> policy, Counters counters) {
    this.policy = policy;
    this.counters = counters;
  }

  byte @Nullable [] encode(V value) {
    try {
      return Objects.requireNonNull(policy.codec().encode(value));
    } catch (RuntimeException e) {
      failed("encode a value, which stays out of Redis", e);
      return null;
    }
  }

  @Nullable V decode(byte[] bytes) {
    try {
      return Objects.requireNonNull(policy.codec().decode(bytes));
    } catch (RuntimeException e) {
      failed("decode a value, and loads it again. Raise schemaVersion when a type changes", e);
      return null;
    }
  }

  /** Logs the exception's class alone, since its message may quote the value. */
  private void failed(String what, RuntimeException e) {
    counters.codecErrors.increment();
    if (warned.compareAndSet(false, true)) {
      LOG.warn("Cache \"{}\" could not {} ({}).", policy.name(), what, e.getClass().getName());
    }
  }
}
