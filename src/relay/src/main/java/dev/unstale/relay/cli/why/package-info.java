/**
 * Gathers and explains what is known of one key. It may import anything in the relay but the
 * commands.
 */
@NullMarked
package dev.unstale.relay.cli.why;

import org.jspecify.annotations.NullMarked;
