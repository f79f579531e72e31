/**
 * The main loop: terms, windows, repairs and jobs. It may import everything in the relay but the
 * command line.
 */
@NullMarked
package dev.unstale.relay.daemon;

import org.jspecify.annotations.NullMarked;
