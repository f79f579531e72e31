package dev.unstale.protocol;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Lets callers share round trips to one server: a few background threads each send whatever has
 * queued up as one pipeline. System calls are most of a round trip's cost, here and in Redis.
 *
 * <p>Nothing is held back to fill a pipeline, and a caller's commands stay together and in order.
 * Those of a caller that gave up are never sent; once they are sent, the socket's timeouts apply.
 */
final class SharedTrips {
  private static final int MAX_SENDERS = 4;

  /** No further caller joins a pipeline of this length, since all wait for its last reply. */
  private static final int FULL_COMMANDS = 256;

  private final Endpoint endpoint;
  private final Connections connections;
  private final Duration maxWait;
  private final Queue<Ticket> queue = new ConcurrentLinkedQueue<>();
  private final Semaphore senders = new Semaphore(MAX_SENDERS);

  SharedTrips(Endpoint endpoint, Connections connections, Duration maxWait) {
    this.endpoint = endpoint;
    this.connections = connections;
    this.maxWait = maxWait;
  }

  boolean isBusy() {
    return senders.availablePermits() < MAX_SENDERS;
  }

  Exchange join(List<Command> commands) {
    Ticket ticket = new Ticket(commands);
    queue.add(ticket);
    if (senders.tryAcquire()) {
      try {
        Background.THREADS.execute(this::sendUntilEmpty);
      } catch (Error noThread) {
        ticket.close();
        senders.release();
        throw noThread;
      }
    }
    return ticket;
  }

  /** Looks again after each release, for a ticket whose caller found every sender busy. */
  private void sendUntilEmpty() {
    do {
      try {
        for (List<Ticket> tickets = nextTickets(); !tickets.isEmpty(); tickets = nextTickets()) {
          send(tickets);
        }
      } finally {
        senders.release();
      }
    } while (!queue.isEmpty() && senders.tryAcquire());
  }

  private List<Ticket> nextTickets() {
    List<Ticket> tickets = new ArrayList<>();
    for (int commands = 0; commands < FULL_COMMANDS; ) {
      Ticket ticket = queue.poll();
      if (ticket == null) {
        break;
      }
      tickets.add(ticket);
      commands += ticket.commands.size();
    }
    return tickets;
  }

  private void send(List<Ticket> tickets) {
    try {
      List<@Nullable Object> replies = roundTrip(tickets);
      int from = 0;
      for (Ticket ticket : tickets) {
        int to = from + ticket.commands.size();
        ticket.replies.complete(new ArrayList<>(replies.subList(from, to)));
        from = to;
      }
    } catch (RuntimeException | Error e) {
      tickets.forEach(ticket -> ticket.replies.completeExceptionally(e));
    }
  }

  private List<@Nullable Object> roundTrip(List<Ticket> tickets) {
    List<Command> commands = new ArrayList<>();
    tickets.forEach(ticket -> commands.addAll(ticket.commands));
    try (Pipeline pipeline = new Pipeline(connections, commands)) {
      pipeline.send();
      return pipeline.receive();
    }
  }

  /** Whoever takes a ticket out of the queue, its caller or a sender, decides its fate. */
  private final class Ticket implements Exchange {
    private final List<Command> commands;
    private final CompletableFuture<List<@Nullable Object>> replies = new CompletableFuture<>();

    Ticket(List<Command> commands) {
      this.commands = commands;
    }

    @Override
    public List<@Nullable Object> receive() {
      if (!endsInTime() && queue.remove(this)) {
        throw new RedisFailure(
            "Every connection to Redis at %s stayed busy for %d ms"
                .formatted(endpoint, maxWait.toMillis()));
      }
      try {
        return replies.join();
      } catch (CompletionException e) {
        Throwable cause = e.getCause() == null ? e : e.getCause();
        throw new RedisFailure(String.valueOf(cause.getMessage()), cause);
      }
    }

    @Override
    public void close() {
      if (!replies.isDone()) {
        queue.remove(this);
      }
    }

    /** Like a socket's read, it leaves an interrupt to the caller, and does not blame Redis. */
    private boolean endsInTime() {
      long deadline = System.nanoTime() + maxWait.toNanos();
      boolean interrupted = false;
      while (!replies.isDone() && deadline - System.nanoTime() > 0) {
        try {
          replies.get(deadline - System.nanoTime(), NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (ExecutionException | TimeoutException ended) {
          break;
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      return replies.isDone();
    }
  }
}
