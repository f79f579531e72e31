/**
 * What all suites share: options, interleaved runs, statistics and Markdown output. It imports no
 * suite.
 */
@NullMarked
package dev.unstale.bench.harness;

import org.jspecify.annotations.NullMarked;
