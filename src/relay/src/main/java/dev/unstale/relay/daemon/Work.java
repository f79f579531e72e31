package dev.unstale.relay.daemon;

import dev.unstale.relay.model.Batch;
import dev.unstale.relay.model.Page;
import dev.unstale.relay.model.Refusal;
import dev.unstale.relay.model.Sweep;
import java.util.List;
import java.util.Set;

/**
 * What a page asks for in one pass.
 *
 * @param outOfBounds the rows that this target may not apply
 */
record Work(Page page, Pass pass, Batch batch, Set<Sweep> sweeps, List<Refusal> outOfBounds) {}
