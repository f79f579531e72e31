package dev.unstale.relay.daemon;

import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.Ledger;
import dev.unstale.relay.model.RelayEvents;
import dev.unstale.relay.model.Retries;
import dev.unstale.relay.model.Sweeps;
import java.time.Duration;
import java.util.function.LongSupplier;

/** What every term of one relay works with. */
public record Context(
    KeySpace space,
    Duration retention,
    Duration againDelay,
    Ledger ledger,
    Retries retries,
    Sweeps sweeps,
    RelayEvents events,
    LongSupplier clock) {

  long nanos() {
    return clock.getAsLong();
  }
}
