package dev.unstale.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Free loopback ports. */
public final class Ports {
  /** The address that everything in the kit listens on. */
  public static final String HOST = "127.0.0.1";

  static final InetAddress ADDRESS = Unchecked.get(() -> InetAddress.getAllByName(HOST)[0]);

  // Below the ephemeral range, so no outgoing connection takes a port while its server restarts.
  private static final int FIRST = 10_000;
  private static final int LAST = 32_000;
  private static final int MAX_TRIES = 1_000;
  private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

  private Ports() {}

  /** A port that nothing listens on, and that this JVM has not been given before. */
  public static int free() {
    for (int i = 0; i < MAX_TRIES; i++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
      if (GIVEN.add(port) && canListenOn(port)) {
        return port;
      }
    }
    throw new IllegalStateException("No free port between " + FIRST + " and " + LAST);
  }

  private static boolean canListenOn(int port) {
    try (var socket = new ServerSocket(port, 1, ADDRESS)) {
      return socket.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
