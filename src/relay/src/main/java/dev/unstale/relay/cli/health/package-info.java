/**
 * Judges health for {@code status} and {@code doctor}, each finding with its fix. It may import
 * anything in the relay but the commands.
 */
@NullMarked
package dev.unstale.relay.cli.health;

import org.jspecify.annotations.NullMarked;
