package dev.unstale.client;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.ReplyError;
import dev.unstale.protocol.Upto;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One primary's part of a {@link Trip}. Its reads come with that primary's {@code upto}: in the
 * same MGET, or in a Cluster just before them, so that it never promises more than they saw.
 */
final class Leg {

  /** The reply to one write or read, once the trip has run. */
  final class Answer {
    private final String key;
    private @Nullable Object reply;
    private boolean redirected;

    private Answer(String key) {
      this.key = key;
    }

    boolean isError() {
      return reply instanceof ReplyError;
    }

    /** Whether it ran on another primary, and so after all of this leg that was not redirected. */
    boolean wasRedirected() {
      return redirected;
    }

    boolean isOne() {
      return reply instanceof Long number && number == 1;
    }

    /** Null if the key is missing or holds no string. */
    byte @Nullable [] bytes() {
      return reply instanceof byte[] bytes ? bytes : null;
    }

    /** A redirected key was read on a primary whose promise this leg did not see. */
    long localUpto(long now) {
      return redirected ? Ticker.NEVER : node.clock.toLocal(upto.millis(), now);
    }

    boolean isSwept() {
      return upto.isSweeping(key);
    }

    RedisClock clock() {
      return node.clock;
    }
  }

  private static final Command TIME = Command.of("TIME");

  final Node node;

  private final RedisRouter router;
  private final boolean clustered;
  private final List<Command> commands = new ArrayList<>(4);
  private final List<Answer> writes = new ArrayList<>(4);
  private final Map<String, Answer> reads = new LinkedHashMap<>(8);
  private boolean readsClock;
  private Upto upto = Upto.UNKNOWN;

  Leg(Node node, RedisRouter router, boolean clustered) {
    this.node = node;
    this.router = router;
    this.clustered = clustered;
  }

  Answer write(String key, Command command) {
    Answer answer = new Answer(key);
    commands.add(command);
    writes.add(answer);
    return answer;
  }

  Answer read(String key) {
    return reads.computeIfAbsent(key, Answer::new);
  }

  /** Completes the pipeline. MGET, unlike GET, takes a key of another type for a missing one. */
  List<Command> commands(long now) {
    if (reads.isEmpty()) {
      return commands;
    }
    if (clustered) {
      commands.add(Command.of("MGET", (Object) node.uptoKey));
      reads.keySet().forEach(key -> commands.add(Command.of("MGET", key)));
    } else {
      Object[] keys = new Object[1 + reads.size()];
      keys[0] = node.uptoKey;
      int index = 1;
      for (String key : reads.keySet()) {
        keys[index++] = key;
      }
      commands.add(Command.of("MGET", keys));
    }
    readsClock = node.clock.isOld(now);
    if (readsClock) {
      commands.add(TIME);
    }
    return commands;
  }

  void accept(List<@Nullable Object> replies, long sentAt, long receivedAt) {
    int index = 0;
    for (Answer write : writes) {
      write.reply = redirected(write, commands.get(index), replies.get(index++));
    }
    if (reads.isEmpty()) {
      return;
    }
    Object first = replies.get(index++);
    upto = node.upto(first instanceof List<?> values ? (byte[]) values.get(0) : null);
    int position = 1;
    for (Answer read : reads.values()) {
      read.reply =
          clustered
              ? Replies.list(redirected(read, commands.get(index), replies.get(index++))).get(0)
              : Replies.list(first).get(position++);
    }
    if (readsClock) {
      node.clock = RedisClock.of(replies.get(index), sentAt, receivedAt);
    }
  }

  private @Nullable Object redirected(Answer answer, Command command, @Nullable Object reply) {
    if (reply instanceof ReplyError error && error.redirect(node.primary.endpoint()) != null) {
      answer.redirected = true;
      return router.pipeline(answer.key, List.of(command)).get(0);
    }
    return reply;
  }
}
