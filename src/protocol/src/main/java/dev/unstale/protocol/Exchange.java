package dev.unstale.protocol;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pipeline on a borrowed connection: sent first and read later, so that several overlap. */
final class Exchange implements AutoCloseable {
  private final NodePool pool;
  private final NodeConnection connection;
  private final List<Command> commands;
  private boolean complete;

  Exchange(NodePool pool, List<Command> commands) {
    this.pool = pool;
    this.commands = commands;
    this.connection = pool.take();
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
    for (int i = 0; i < commands.size(); i++) {
      if (isNoScript(replies.get(i))) {
        commands.get(i).withSource().sendTo(connection);
      }
    }
    replies.replaceAll(reply -> isNoScript(reply) ? connection.read() : reply);
    complete = true;
    return replies;
  }

  @Override
  public void close() {
    pool.giveBack(connection, complete);
  }

  private static boolean isNoScript(@Nullable Object reply) {
    return reply instanceof ReplyError error && error.code().equals("NOSCRIPT");
  }
}
