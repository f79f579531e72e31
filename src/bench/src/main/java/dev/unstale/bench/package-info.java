/** The entry point of {@code scripts/bench}, which lists the suites. It may import any suite. */
@NullMarked
package dev.unstale.bench;

import org.jspecify.annotations.NullMarked;
