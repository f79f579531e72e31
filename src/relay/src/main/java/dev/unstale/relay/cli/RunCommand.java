package dev.unstale.relay.cli;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.config.Settings;
import dev.unstale.relay.daemon.Context;
import dev.unstale.relay.daemon.Relay;
import dev.unstale.relay.model.Backoff;
import dev.unstale.relay.model.KeySpace;
import dev.unstale.relay.model.RelayEvents;
import dev.unstale.relay.model.TargetTaken;
import dev.unstale.relay.monitor.Monitor;
import dev.unstale.relay.postgres.Database;
import dev.unstale.relay.postgres.FiguresQuery;
import dev.unstale.relay.postgres.History;
import dev.unstale.relay.postgres.Migrations;
import dev.unstale.relay.postgres.PostgresLedger;
import dev.unstale.relay.postgres.PostgresOutbox;
import dev.unstale.relay.postgres.PostgresRetries;
import dev.unstale.relay.postgres.PostgresSweeps;
import dev.unstale.relay.postgres.TableWatch;
import dev.unstale.relay.postgres.operator.BloomCatalog;
import dev.unstale.relay.redis.RedisShards;
import dev.unstale.relay.redis.operator.StoredBlooms;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Migrate if needed, then relay the outbox to Redis.",
    footer = {
      "",
      "Run two or more for each target: one leads, and the others stand by.",
      "",
      "Example:",
      "  unstale run --database-url postgres://app@localhost/shop --redis-url redis://localhost"
    })
final class RunCommand implements Runnable {
  private static final int POOL_SIZE = 6;
  private static final Duration DATABASE_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration REDIS_CONNECT_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration REDIS_TIMEOUT = Duration.ofSeconds(2);

  @Mixin private Invocation invocation;

  @Option(
      names = "--no-migrate",
      description = "Never change the schema; stop if it is not current.")
  private boolean noMigrate;

  @Override
  public void run() {
    Settings settings = invocation.settings();
    try (Database database = new Database(settings.database(), POOL_SIZE, DATABASE_TIMEOUT);
        RedisDeployment redis = invocation.openRedis(REDIS_CONNECT_TIMEOUT, REDIS_TIMEOUT);
        RedisRouter router = invocation.openRouter();
        Monitor monitor = startMonitor(settings, database, router)) {
      Relay relay = wire(settings, database, redis, monitor.events());
      Shutdown.runUntilSignal(relay::run, relay::stop);
    } catch (TargetTaken e) {
      throw new BadSetting(String.valueOf(e.getMessage()));
    }
  }

  private Relay wire(
      Settings settings, Database database, RedisDeployment redis, RelayEvents events) {
    String target = settings.target();
    Duration retention = settings.retention();
    RedisKeys keys = new RedisKeys(target, settings.keyPrefix());
    Migrations migrations = new Migrations(database);
    return new Relay(
        new Context(
            new KeySpace(keys, settings.allowedPrefixes()),
            retention,
            settings.againDelay(),
            new PostgresLedger(database, keys, retention, relayName()),
            new PostgresRetries(database, target, new Backoff(settings.maxAttempts())),
            new PostgresSweeps(database, target),
            events,
            System::nanoTime),
        new Relay.Servers(
            noMigrate ? migrations::requireCurrent : migrations::migrateIfNeeded,
            () -> RedisShards.open(redis, keys, retention),
            lease -> new PostgresOutbox(database, target, lease),
            new History(database, retention),
            new TableWatch(database)));
  }

  private static Monitor startMonitor(Settings settings, Database database, RedisRouter redis) {
    String target = settings.target();
    FiguresQuery figures = new FiguresQuery(database);
    BloomCatalog catalog = new BloomCatalog(database, target);
    StoredBlooms blooms = new StoredBlooms(redis, new RedisKeys(target, settings.keyPrefix()));
    Monitor monitor =
        Monitor.start(
            settings.httpAddress(), settings.httpPort(), target, () -> figures.read(target));
    monitor.watchBlooms(target, () -> blooms.falsePositiveRates(catalog.names()));
    return monitor;
  }

  /** Tells an operator where to look. In containers host and pid can repeat, hence the rest. */
  private static String relayName() {
    String host;
    try {
      host = InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      host = "unknown-host";
    }
    String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    return host + "/" + ProcessHandle.current().pid() + "/" + unique;
  }
}
