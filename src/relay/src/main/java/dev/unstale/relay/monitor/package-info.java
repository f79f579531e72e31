/**
 * What the relay shows to Prometheus and to probes, over HTTP. It may import only the model and the
 * configuration.
 */
@NullMarked
package dev.unstale.relay.monitor;

import org.jspecify.annotations.NullMarked;
