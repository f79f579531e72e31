package dev.unstale.protocol;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs commands on the primaries that own their keys, from any number of threads.
 *
 * <p>Replies are those of {@link NodeConnection#read}. A lost connection or a timeout throws {@link
 * RedisFailure}, and the command is not sent again, since it may have run. Building a router does
 * no I/O.
 */
public final class RedisRouter implements AutoCloseable {
  private static final int MAX_REDIRECTS = 5;
  private static final Command ASKING = Command.of("ASKING");
  private static final Set<String> TOPOLOGY_ERRORS = Set.of("MOVED", "READONLY", "CLUSTERDOWN");

  private final RedisDeployment deployment;
  private final NodePools pools;
  private final TopologyCache topology;

  /** Takes over the deployment. */
  public RedisRouter(RedisDeployment deployment) {
    NodePools created = new NodePools(deployment::connect, deployment.readTimeout());
    this.deployment = deployment;
    this.pools = created;
    this.topology =
        new TopologyCache(
            deployment,
            found -> created.retain(found.primaries().stream().map(Primary::endpoint).toList()));
  }

  public RedisDeployment deployment() {
    return deployment;
  }

  /** Returns the last known topology, which is renewed each second while the router is in use. */
  public Topology topology() {
    return topology.get();
  }

  /** Runs a command on the key's primary, following redirects. An error reply throws. */
  public @Nullable Object call(String key, Command command) {
    Endpoint owner = topology().primaryOf(key).endpoint();
    Object reply = follow(owner, command, exchange(owner, List.of(command)).get(0));
    return Replies.orThrow(owner, command.name(), reply);
  }

  /** Runs commands on the key's primary in one round trip; each follows its own redirects. */
  public List<@Nullable Object> pipeline(String key, List<Command> commands) {
    Endpoint owner = topology().primaryOf(key).endpoint();
    List<@Nullable Object> replies = exchange(owner, commands);
    for (int i = 0; i < commands.size(); i++) {
      replies.set(i, follow(owner, commands.get(i), replies.get(i)));
    }
    return replies;
  }

  /**
   * Runs a command for each key, in one round trip per primary, following redirects. The replies
   * are in the order of the keys.
   */
  public List<@Nullable Object> forEachKey(List<String> keys, Function<String, Command> command) {
    Topology current = topology();
    List<Primary> owners = keys.stream().map(current::primaryOf).toList();
    List<Command> commands = keys.stream().map(command).toList();
    Map<Primary, List<Command>> grouped = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      grouped.computeIfAbsent(owners.get(i), unused -> new ArrayList<>()).add(commands.get(i));
    }
    Map<Primary, Iterator<@Nullable Object>> answers = new HashMap<>();
    onPrimaries(grouped).forEach((primary, replies) -> answers.put(primary, replies.iterator()));
    List<@Nullable Object> replies = new ArrayList<>(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      Object reply = Objects.requireNonNull(answers.get(owners.get(i))).next();
      replies.add(follow(owners.get(i).endpoint(), commands.get(i), reply));
    }
    return replies;
  }

  /** Runs commands on just this primary, in one round trip. Redirects come back as errors. */
  public List<@Nullable Object> onPrimary(Primary primary, List<Command> commands) {
    return exchange(primary.endpoint(), commands);
  }

  /**
   * Does {@link #onPrimary} for several primaries at the same time. If one fails, the others still
   * run their commands before the failure is thrown.
   */
  public Map<Primary, List<@Nullable Object>> onPrimaries(Map<Primary, List<Command>> commands) {
    List<RedisFailure> failures = new ArrayList<>();
    Map<Primary, List<@Nullable Object>> replies =
        onPrimaries(commands, (primary, failure) -> failures.add(failure));
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    return replies;
  }

  /** The same, but a primary that fails is reported and left out of the result. */
  public Map<Primary, List<@Nullable Object>> onPrimaries(
      Map<Primary, List<Command>> commands, BiConsumer<Primary, RedisFailure> onFailure) {

    Map<Primary, List<@Nullable Object>> replies = new HashMap<>();
    overlap(commands.entrySet().iterator(), replies, onFailure);
    return Collections.unmodifiableMap(replies);
  }

  @Override
  public void close() {
    pools.close();
    deployment.close();
  }

  /** Sends the next pipeline, deals with all later ones, and only then reads its replies. */
  private void overlap(
      Iterator<Map.Entry<Primary, List<Command>>> work,
      Map<Primary, List<@Nullable Object>> replies,
      BiConsumer<Primary, RedisFailure> onFailure) {
    if (!work.hasNext()) {
      return;
    }
    Map.Entry<Primary, List<Command>> next = work.next();
    try (Exchange exchange = pools.of(next.getKey().endpoint()).start(next.getValue())) {
      try {
        overlap(work, replies, onFailure);
      } finally {
        replies.put(next.getKey(), noticeErrors(exchange.receive()));
      }
    } catch (RedisFailure e) {
      topology.doubt();
      onFailure.accept(next.getKey(), e);
      overlap(work, replies, onFailure);
    }
  }

  private List<@Nullable Object> exchange(Endpoint endpoint, List<Command> commands) {
    try {
      return noticeErrors(pools.of(endpoint).call(commands));
    } catch (RedisFailure e) {
      topology.doubt();
      throw e;
    }
  }

  private List<@Nullable Object> noticeErrors(List<@Nullable Object> replies) {
    for (Object reply : replies) {
      if (reply instanceof ReplyError error && TOPOLOGY_ERRORS.contains(error.code())) {
        topology.doubt();
      }
    }
    return replies;
  }

  private @Nullable Object follow(Endpoint first, Command command, @Nullable Object firstReply) {
    Endpoint node = first;
    Object reply = firstReply;
    for (int hops = 0; hops < MAX_REDIRECTS && reply instanceof ReplyError error; hops++) {
      Endpoint next = error.redirect(node);
      if (next == null) {
        break;
      }
      node = next;
      // ASKING covers one command, so there is no second try after NOSCRIPT.
      reply =
          error.code().equals("ASK")
              ? exchange(node, List.of(ASKING, command.withSource())).get(1)
              : exchange(node, List.of(command)).get(0);
    }
    return reply;
  }
}
