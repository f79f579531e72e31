package dev.unstale.client;

import java.time.Duration;
import java.util.Optional;

/**
 * How the client stands with Redis and the relay. Reads stay right in every state.
 *
 * @param breakerOpen whether a primary has failed so often that reads now go around it
 * @param streamConnected whether the client is following the relay's announcements
 * @param streamLag how old the relay's latest promise is; empty if it has made none
 */
public record RedisStatus(
    boolean breakerOpen, boolean streamConnected, Optional<Duration> streamLag) {}
