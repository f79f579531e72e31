/**
 * The queries behind the operator commands; none returns a value from the outbox. It may import the
 * rest of {@code postgres}, the model and the protocol's key names.
 */
@NullMarked
package dev.unstale.relay.postgres.operator;

import org.jspecify.annotations.NullMarked;
