package dev.unstale.relay.model;

import dev.unstale.protocol.RedisKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides, for each key that a scan finds, what some sweeps delete. */
public final class SweepPlan {
  private final KeySpace space;
  private final boolean clustered;
  private final Prefixes prefixes = new Prefixes();
  private final List<Template> templates = new ArrayList<>();
  private final boolean voids;
  private final String scanPrefix;

  /** Needs at least one sweep. */
  public SweepPlan(Collection<Sweep> sweeps, KeySpace space, boolean clustered) {
    this.space = space;
    this.clustered = clustered;
    List<String> starts = new ArrayList<>();
    for (Sweep sweep : sweeps) {
      switch (sweep.kind()) {
        case EVICT_PREFIX -> prefixes.add(sweep.cacheKey());
        case EVICT_TEMPLATE -> templates.add(new Template(sweep.cacheKey()));
        case VOID -> {}
      }
      starts.add(
          sweep.equals(Sweep.VOID) ? RedisKeys.OWN : space.keys().data(sweep.literalPrefix()));
    }
    voids = sweeps.contains(Sweep.VOID);
    scanPrefix = Prefixes.common(starts);
  }

  /** Only keys that start with this can matter. */
  public String scanPrefix() {
    return scanPrefix;
  }

  /** The key to delete on finding this one: usually itself or none, but a fence names another. */
  public @Nullable String victim(String found) {
    if (voids && found.startsWith(RedisKeys.FENCES)) {
      String fenced = RedisKeys.fenced(found, clustered);
      return space.contains(fenced) ? fenced : null;
    }
    if (voids && (found.startsWith(RedisKeys.TAGS) || found.startsWith(space.keys().blooms()))) {
      return found;
    }
    return space.contains(found) && matches(space.cacheKey(found)) ? found : null;
  }

  private boolean matches(String cacheKey) {
    // A short prefix such as "u" must not take the tags with it.
    boolean isTag = cacheKey.startsWith(RedisKeys.TAGS);
    if (!isTag && prefixes.covers(cacheKey)) {
      return true;
    }
    for (Template template : templates) {
      if (isTag == template.literalPrefix().startsWith(RedisKeys.TAGS)
          && template.matches(cacheKey)) {
        return true;
      }
    }
    return false;
  }
}
