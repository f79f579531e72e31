/**
 * Measures a {@code @Cacheable} call on the starter beside one on Spring Data Redis. It may import
 * the harness, the test kit and Spring.
 */
@NullMarked
package dev.unstale.bench.spring;

import org.jspecify.annotations.NullMarked;
