package dev.unstale.protocol;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One round trip on a borrowed connection: sent first and read later, so that several overlap. */
final class Pipeline implements AutoCloseable {
  private final Connections connections;
  private final NodeConnection connection;
  private final List<Command> commands;
  private boolean reusable;

  Pipeline(Connections connections, List<Command> commands) {
    this.connections = connections;
    this.commands = commands;
    this.connection = connections.take();
  }

  void send() {
    for (Command command : commands) {
      command.sendTo(connection);
    }
    connection.flush();
  }

  /** Reads every reply. Script calls that Redis did not know are made again, after the rest. */
  List<@Nullable Object> receive() {
    List<@Nullable Object> replies = new ArrayList<>(commands.size());
    for (int i = 0; i < commands.size(); i++) {
      replies.add(connection.read());
    }
    boolean demoted = false;
    for (int i = 0; i < commands.size(); i++) {
      demoted |= isError(replies.get(i), "READONLY");
      if (isError(replies.get(i), "NOSCRIPT")) {
        commands.get(i).withSource().sendTo(connection);
      }
    }
    replies.replaceAll(reply -> isError(reply, "NOSCRIPT") ? connection.read() : reply);
    // After a failover behind one name or proxy, only a new connection reaches the new primary.
    reusable = !demoted;
    return replies;
  }

  @Override
  public void close() {
    connections.giveBack(connection, reusable);
  }

  private static boolean isError(@Nullable Object reply, String code) {
    return reply instanceof ReplyError error && error.code().equals(code);
  }
}
