package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.relay.config.Settings;
import dev.unstale.relay.postgres.Database;
import java.io.PrintWriter;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What a command works with, at any depth. It declares {@code @Mixin Invocation invocation}. */
@Command
final class Invocation {
  private static final Duration REDIS_TIMEOUT = Duration.ofSeconds(5);

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  Settings settings() {
    return ((Main) command.root().userObject()).settings();
  }

  PrintWriter out() {
    return command.commandLine().getOut();
  }

  PrintWriter err() {
    return command.commandLine().getErr();
  }

  /** Returns a new pool, which the caller closes. */
  Database openDatabase() {
    return new Database(settings().database());
  }

  /** Returns a new deployment, which the caller closes. */
  RedisDeployment openRedis() {
    return openRedis(REDIS_TIMEOUT, REDIS_TIMEOUT);
  }

  RedisDeployment openRedis(Duration connectTimeout, Duration readTimeout) {
    Settings settings = settings();
    return new RedisDeployment(
        settings.redis(), settings.redisCaFile(), connectTimeout, readTimeout);
  }
}
