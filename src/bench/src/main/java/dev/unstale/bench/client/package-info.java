/**
 * Measures the Java client beside other cache libraries, for speed and under faults. It may import
 * the harness, the test kit, the client and those libraries.
 */
@NullMarked
package dev.unstale.bench.client;

import org.jspecify.annotations.NullMarked;
