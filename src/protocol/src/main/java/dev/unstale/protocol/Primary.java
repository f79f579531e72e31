package dev.unstale.protocol;

/**
 * A Redis server that takes writes.
 *
 * @param homeSlot the highest slot that it owns, or -1 outside a Cluster
 */
public record Primary(Endpoint endpoint, int homeSlot) {}
