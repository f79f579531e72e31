/**
 * The relay's vocabulary, and what it needs of PostgreSQL and Redis. It may import only the
 * protocol.
 */
@NullMarked
package dev.unstale.relay.model;

import org.jspecify.annotations.NullMarked;
