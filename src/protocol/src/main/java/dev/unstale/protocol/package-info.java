/**
 * What the relay and the client share: Redis URLs, topologies, connections and key formats. It
 * imports Jedis and Gson, and no other Unstale package.
 */
@NullMarked
package dev.unstale.protocol;

import org.jspecify.annotations.NullMarked;
