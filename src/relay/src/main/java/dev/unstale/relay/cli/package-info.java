/**
 * The command line, which wires the other packages together. It may import any of them, and none
 * imports it.
 */
@NullMarked
package dev.unstale.relay.cli;

import org.jspecify.annotations.NullMarked;
