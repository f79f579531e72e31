/**
 * Throwaway real servers, relay processes and a fault proxy, none of which outlives the JVM. It
 * imports no other module of the project.
 */
@NullMarked
package dev.unstale.testkit;

import org.jspecify.annotations.NullMarked;
