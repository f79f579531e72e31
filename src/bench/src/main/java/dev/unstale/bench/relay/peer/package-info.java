/** Other ways to relay an outbox to Redis, each a main class. It imports nothing of Unstale's. */
@NullMarked
package dev.unstale.bench.relay.peer;

import org.jspecify.annotations.NullMarked;
