/**
 * Reads settings from flags, the environment and YAML, and checks them once. It imports protocol,
 * and no other package of the relay.
 */
@NullMarked
package dev.unstale.relay.config;

import org.jspecify.annotations.NullMarked;
