/**
 * Measures what the outbox and its triggers cost the application's own statements. It may import
 * the harness and the test kit.
 */
@NullMarked
package dev.unstale.bench.sql;

import org.jspecify.annotations.NullMarked;
