package dev.unstale.relay.model;

import java.util.List;

/** The keys that Redis has refused. */
public interface Retries {

  /** Counts an attempt for each: it waits for its next one, or becomes a dead letter. */
  void record(List<Refusal> refusals);

  /** Appends a bounded number of the retries that are due to the outbox. */
  void requeueDue();
}
