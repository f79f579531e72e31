package dev.unstale.chaos;

import dev.unstale.protocol.RedisDeployment;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.RedisUrl;
import dev.unstale.testkit.FaultProxy;
import dev.unstale.testkit.RedisServer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** A Redis that can fail over, whose every node is known to its clients by a fault proxy's port. */
abstract sealed class ReplicatedRedis implements AutoCloseable
    permits ProxiedCluster, ProxiedSentinel {
  /** Makes replication notice a broken link in seconds. */
  static final String[] CONFIG = {"repl-timeout 5", "repl-ping-replica-period 1"};

  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final Map<RedisServer, FaultProxy> proxies = new LinkedHashMap<>();

  abstract String url();

  abstract List<RedisServer> primaries();

  abstract RedisServer replicaOf(RedisServer primary);

  abstract void failOverTo(RedisServer replica);

  /** Whether everyone who decides on primaries has the same view, with no failover under way. */
  abstract boolean isAgreed();

  /** Puts a proxy before the node, and has the node announce its port under this setting. */
  final void hide(RedisServer node, String setting) {
    FaultProxy proxy = FaultProxy.to(node.port());
    proxies.put(node, proxy);
    node.client().configSet(setting, String.valueOf(proxy.port()));
    node.client().configRewrite();
  }

  final Set<RedisServer> nodes() {
    return proxies.keySet();
  }

  final FaultProxy proxyOf(RedisServer node) {
    return Objects.requireNonNull(proxies.get(node));
  }

  /** Waits until each primary is undisputed and has its replica. */
  final void awaitStable() {
    Waiting.until(
        "Redis to be stable",
        () -> isAgreed() && primaries().stream().allMatch(this::isReplicated));
  }

  /** Uses a client that finds the primaries as the product does. */
  final <T> T withRouter(Function<RedisRouter, T> work) {
    try (var deployment = new RedisDeployment(RedisUrl.parse(url()), null, TIMEOUT, TIMEOUT);
        var router = new RedisRouter(deployment)) {
      return work.apply(router);
    }
  }

  @Override
  public void close() {
    proxies.values().forEach(FaultProxy::close);
  }

  private boolean isReplicated(RedisServer primary) {
    return primary.info("role").equals("master")
        && replicaOf(primary).info("master_link_status").equals("up");
  }
}
