/**
 * Compares what Redis holds with what a query says it should. It may import anything in the relay
 * but the commands.
 */
@NullMarked
package dev.unstale.relay.cli.audit;

import org.jspecify.annotations.NullMarked;
