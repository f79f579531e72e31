package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.cli.output.Hints;
import dev.unstale.relay.config.Settings;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.Migrations;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.ToIntFunction;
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

  /** Returns a new router with one connection to each primary, which the caller closes. */
  RedisRouter openRouter() {
    return new RedisRouter(openRedis());
  }

  /** Runs work on a database whose schema is the one that this program knows. */
  int withDatabase(ToIntFunction<Database> work) {
    try (Database database = openDatabase()) {
      new Migrations(database).requireCurrent();
      return work.applyAsInt(database);
    }
  }

  KeySpace keySpace() {
    Settings settings = settings();
    return new KeySpace(
        new RedisKeys(settings.target(), settings.keyPrefix()), settings.allowedPrefixes());
  }

  Hints hints() {
    return new Hints(settings().target());
  }
}
