/**
 * Measures the relay's jar and its peers from outside their processes. It may import the harness,
 * the peers and the test kit.
 */
@NullMarked
package dev.unstale.bench.relay;

import org.jspecify.annotations.NullMarked;
