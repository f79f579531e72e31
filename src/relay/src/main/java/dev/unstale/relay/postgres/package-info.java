/** All that the relay says to PostgreSQL. It imports model, config and protocol. */
@NullMarked
package dev.unstale.relay.postgres;

import org.jspecify.annotations.NullMarked;
