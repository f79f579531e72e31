/**
 * Times every command of the packaged relay, from the start of its process to its exit. It may
 * import the harness and the testkit.
 */
@NullMarked
package dev.unstale.bench.commands;

import org.jspecify.annotations.NullMarked;
