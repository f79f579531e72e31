/**
 * The story that {@code scripts/demo} tells, on real servers and with every claim checked. It
 * imports the client and the test kit, and runs the relay as a process.
 */
@NullMarked
package dev.unstale.demo;

import org.jspecify.annotations.NullMarked;
