/**
 * A two-level cache, in the process and in Redis, that follows PostgreSQL; start at {@link
 * dev.unstale.client.Unstale}. It may import the protocol package, Jedis, Gson, Caffeine and SLF4J.
 */
@NullMarked
package dev.unstale.client;

import org.jspecify.annotations.NullMarked;
