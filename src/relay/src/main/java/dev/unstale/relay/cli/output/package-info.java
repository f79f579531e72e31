/**
 * Renders what commands report, for people and as JSON, so that users' text stays text. It imports
 * nothing else from the relay.
 */
@NullMarked
package dev.unstale.relay.cli.output;

import org.jspecify.annotations.NullMarked;
