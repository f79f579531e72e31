package dev.unstale.relay.redis;

import dev.unstale.protocol.BloomHash;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gathers the Bloom rows of one batch into one change per filter, as {@code blooms.lua} takes it.
 */
final class BloomEncoder {
  private final RedisKeys keys;
  private final Map<String, List<Long>> hashesByFilter = new HashMap<>();
  private final Set<String> voided = new HashSet<>();

  BloomEncoder(RedisKeys keys) {
    this.keys = keys;
  }

  void collect(Row row) {
    List<Long> hashes = hashesByFilter.computeIfAbsent(row.cacheKey(), name -> new ArrayList<>());
    byte[] item = row.value();
    if (row.op() == Op.BLOOM_VOID || item == null) {
      voided.add(row.cacheKey());
    } else {
      BloomHash hash = BloomHash.of(item);
      hashes.add(hash.start());
      hashes.add(hash.step());
    }
  }

  /** Pads each change to the seven arguments that every other has. */
  void encode(List<byte[]> args) {
    hashesByFilter.forEach(
        (name, hashes) -> {
          String json = voided.contains(name) ? "" : hashes.toString();
          Stream.of("bloom", keys.bloom(name), keys.bloomDraft(name), json, "", "", "")
              .forEach(arg -> args.add(ChangeEncoder.bytes(arg)));
        });
  }
}
