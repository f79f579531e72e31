package dev.unstale.client;

/**
 * A key or tag in Redis that a transaction of this process has made stale.
 *
 * @param delete false for a pushed value, where a delete could undo the relay's put
 */
record Change(String redisKey, boolean delete) {}
