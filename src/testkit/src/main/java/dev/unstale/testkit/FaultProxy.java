package dev.unstale.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A TCP proxy to a loopback port that breaks connections in the ways that networks do. */
public final class FaultProxy implements AutoCloseable {
  private static final int BACKLOG = 128;
  private static final int CHUNK_BYTES = 64 * 1024;

  private enum Fault {
    NONE,
    REFUSE,
    STALL,
    BLACK_HOLE,
    LOSE_REPLIES
  }

  private final ServerSocket listener =
      Unchecked.get(() -> new ServerSocket(Ports.free(), BACKLOG, Ports.ADDRESS));
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private volatile int targetPort;
  private volatile Duration delay = Duration.ZERO;
  private Fault fault = Fault.NONE;

  private FaultProxy(int targetPort) {
    this.targetPort = targetPort;
  }

  public static FaultProxy to(int targetPort) {
    var proxy = new FaultProxy(targetPort);
    spawn(proxy::acceptAll);
    return proxy;
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** This proxy as the URL of a Redis server. */
  public String redisUrl() {
    return "redis://" + Ports.HOST + ":" + port();
  }

  /** Sends new connections elsewhere, as a changed DNS name does. Open ones stay where they are. */
  public void retarget(int port) {
    targetPort = port;
  }

  /** Resets every open connection, once. */
  public void reset() {
    links.forEach(Link::reset);
  }

  /** Resets every open connection, and each new one until {@link #heal()}. */
  public void refuse() {
    set(Fault.REFUSE);
    reset();
  }

  /** Holds all bytes back, and delivers them late at {@link #heal()}, even if the sender left. */
  public void stall() {
    set(Fault.STALL);
  }

  /** Drops all bytes, with no reset. A connection that lost some stays silent even when healed. */
  public void blackHole() {
    set(Fault.BLACK_HOLE);
  }

  /** A black hole for replies alone: the server does what it is asked, and nobody hears of it. */
  public void loseReplies() {
    set(Fault.LOSE_REPLIES);
  }

  /** Delays each chunk, in each direction, until {@link #heal()}. */
  public void delay(Duration perChunk) {
    delay = perChunk;
  }

  public void heal() {
    delay = Duration.ZERO;
    set(Fault.NONE);
  }

  @Override
  public void close() {
    closeQuietly(listener);
    refuse();
  }

  private synchronized void set(Fault next) {
    fault = next;
    notifyAll();
  }

  /** Waits for as long as the fault is {@code held}, and returns the one that follows. */
  private synchronized Fault faultAfter(Fault held) throws InterruptedException {
    while (fault == held) {
      wait();
    }
    return fault;
  }

  private synchronized boolean refusing() {
    return fault == Fault.REFUSE;
  }

  private void acceptAll() {
    while (!listener.isClosed()) {
      try {
        new Link(listener.accept()).open();
      } catch (IOException closed) {
        return;
      }
    }
  }

  private static void spawn(Runnable work) {
    var thread = new Thread(work, "fault-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException ignored) {
      // Nothing more can be done with a socket that will not close.
    }
  }

  /** One client's connection, and ours to the server on its behalf. */
  private final class Link {
    private final Socket client;
    private final Socket server = new Socket();

    Link(Socket client) {
      this.client = client;
    }

    void open() {
      links.add(this);
      try {
        if (refusing()) {
          reset();
          return;
        }
        server.connect(new InetSocketAddress(Ports.ADDRESS, targetPort));
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
        spawn(() -> pump(client, server));
        spawn(() -> pump(server, client));
      } catch (IOException serverIsDown) {
        reset();
      }
    }

    void reset() {
      for (Socket socket : Set.of(client, server)) {
        try (socket) {
          socket.setSoLinger(true, 0);
        } catch (IOException ignored) {
          // It is closed already.
        }
      }
      links.remove(this);
    }

    private void pump(Socket from, Socket to) {
      try {
        copy(from, to);
        // Not even the end of a connection gets out of a black hole.
        faultAfter(Fault.STALL);
        faultAfter(Fault.BLACK_HOLE);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      closeQuietly(from);
      closeQuietly(to);
      links.remove(this);
    }

    private void copy(Socket from, Socket to) throws InterruptedException {
      byte[] chunk = new byte[CHUNK_BYTES];
      boolean lostBytes = false;
      try {
        for (int n; (n = from.getInputStream().read(chunk)) > 0; ) {
          Thread.sleep(delay.toMillis());
          Fault now = faultAfter(Fault.STALL);
          lostBytes |= now == Fault.BLACK_HOLE || (now == Fault.LOSE_REPLIES && from == server);
          if (!lostBytes) {
            to.getOutputStream().write(chunk, 0, n);
          }
        }
      } catch (IOException ignored) {
        // A broken connection ends like a closed one.
      }
    }
  }
}
