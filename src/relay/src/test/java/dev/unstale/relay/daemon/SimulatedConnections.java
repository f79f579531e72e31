package dev.unstale.relay.daemon;

import dev.unstale.protocol.RedisFailure;
import dev.unstale.relay.model.Lease;
import dev.unstale.relay.model.Marker;
import dev.unstale.relay.model.Shard;
import dev.unstale.relay.model.Shards;
import dev.unstale.relay.model.SweepPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** One term's connections to the simulated primaries. A call may land long after it timed out. */
final class SimulatedConnections implements Shards {
  private final Simulation world;
  private final Lease lease;
  private final List<Link> links = new ArrayList<>();

  SimulatedConnections(Simulation world, Lease lease) {
    this.world = world;
    this.lease = lease;
    world.primaries.forEach(primary -> links.add(new Link(primary, links.size())));
  }

  private final class Link implements Shard {
    private final SimulatedPrimary primary;
    private final int slot;
    private final int restarts;
    private Call call;

    Link(SimulatedPrimary primary, int slot) {
      this.primary = primary;
      this.slot = slot;
      this.restarts = primary.restarts;
    }

    @Override
    public int markerSlot() {
      return slot;
    }

    @Override
    public Marker claim(String stamp, Set<String> ownLogIds) {
      return reach().claim(stamp, lease);
    }

    /** The simulation has no Bloom filters. */
    @Override
    public void voidBlooms() {}

    @Override
    public void send(Call sent) {
      call = sent;
    }

    @Override
    public Reply receive() {
      Call sent = call;
      if (world.strikes(2)) {
        world.lateCalls.add(() -> primary.apply(sent, world.nowMillis));
        throw new RedisFailure("timed out");
      }
      Reply reply = reach().apply(sent, world.nowMillis);
      world.interfere();
      return reply;
    }

    SimulatedPrimary reach() {
      world.interfere();
      if (primary.restarts != restarts) {
        throw new RedisFailure("connection reset");
      }
      return primary;
    }
  }

  @Override
  public List<? extends Shard> all() {
    return links;
  }

  @Override
  public int indexOf(String key) {
    return world.primaries.indexOf(world.primaryOf(key));
  }

  @Override
  public boolean clustered() {
    return false;
  }

  @Override
  public Map<String, String> delete(Collection<String> keys) {
    Map<String, String> refused = new HashMap<>();
    keys.forEach(key -> refused.putAll(links.get(indexOf(key)).reach().delete(List.of(key))));
    return refused;
  }

  @Override
  public SweepStep sweep(int shard, String cursor, SweepPlan plan) {
    return links.get(shard).reach().sweep(cursor, plan);
  }

  @Override
  public String scanIdentity() {
    return links.stream().map(link -> "r" + link.restarts).collect(Collectors.joining());
  }

  @Override
  public void probe() {}

  @Override
  public void checkTopology() {}

  @Override
  public void close() {}
}
