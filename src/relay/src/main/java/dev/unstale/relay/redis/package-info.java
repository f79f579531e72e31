/**
 * Everything that the relay and its commands say to Redis. It may import the model, the settings
 * and the protocol.
 */
@NullMarked
package dev.unstale.relay.redis;

import org.jspecify.annotations.NullMarked;
