package dev.unstale.protocol;

import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** Redis could not be reached, or refused a command. The message says where and why. */
public final class RedisFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient @Nullable ReplyError reply;

  public RedisFailure(String message) {
    super(message);
    this.reply = null;
  }

  public RedisFailure(String message, Throwable cause) {
    super(message, cause);
    this.reply = cause instanceof RedisFailure failure ? failure.reply : null;
  }

  public RedisFailure(Endpoint endpoint, String command, ReplyError reply) {
    super("Redis at " + endpoint + " refused " + command + ": " + withoutArguments(reply));
    this.reply = reply;
  }

  /** Returns Redis's refusal, or null if it gave none. */
  public @Nullable ReplyError reply() {
    return reply;
  }

  boolean timedOut() {
    return getCause() instanceof SocketTimeoutException;
  }

  /** Redis quotes the arguments of a command that it does not know: a password, or a value. */
  private static String withoutArguments(ReplyError reply) {
    return reply.message().split(", with args beginning with", 2)[0];
  }
}
