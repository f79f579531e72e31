/**
 * Measures the Bloom filter: rebuilding, checking and feeding it. It may import the harness, the
 * client and the test kit.
 */
@NullMarked
package dev.unstale.bench.bloom;

import org.jspecify.annotations.NullMarked;
