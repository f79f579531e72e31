/**
 * What the operator commands ask of Redis. It may import the rest of {@code redis}, the model and
 * the protocol.
 */
@NullMarked
package dev.unstale.relay.redis.operator;

import org.jspecify.annotations.NullMarked;
