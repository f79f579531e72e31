package dev.unstale.client;

import dev.unstale.protocol.BloomFormat;
import dev.unstale.protocol.BloomHash;
import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.Script;
import dev.unstale.protocol.Upto;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Bloom filter's bits in Redis, and the rule for when a clear bit may be believed. */
final class BloomBitmap {
  private static final Logger LOG = LoggerFactory.getLogger(BloomBitmap.class);
  private static final Script CHECK = script("no-writes", "bloom_check.lua");
  private static final Script ADD = script("allow-oom", "bloom_add.lua");
  private static final Command TIME = Command.of("TIME");

  private final Shared shared;
  private final String key;
  private final String draftKey;

  BloomBitmap(String name, Shared shared) {
    this.shared = shared;
    this.key = shared.keys().bloom(name);
    this.draftKey = shared.keys().bloomDraft(name);
  }

  /** The places of the items that are surely absent: none, if anything is in doubt. */
  BitSet findAbsent(List<BloomHash> hashes) {
    try {
      return check(shared.nodes().nodeOf(key), hashes);
    } catch (RedisFailure e) {
      LOG.debug("{} answers maybe: {}", key, e.getMessage());
      return new BitSet();
    }
  }

  void tryToSet(BloomHash hash) {
    try {
      Trip trip = shared.nodes().trip();
      trip.write(key, Command.script(ADD, List.of(key, draftKey), hash.start(), hash.step()));
      trip.run();
    } catch (RedisFailure e) {
      LOG.debug("An item reaches {} only through the relay: {}", key, e.getMessage());
    }
  }

  /** The promise is read first, so that it covers no add or voiding which the rest did not see. */
  private BitSet check(Node node, List<BloomHash> hashes) {
    Object[] numbers = new Object[2 * hashes.size()];
    Arrays.setAll(numbers, i -> i % 2 == 0 ? hashes.get(i / 2).start() : hashes.get(i / 2).step());
    long sentAt = shared.ticker().now();
    List<@Nullable Object> replies =
        send(
            node,
            List.of(
                Command.of("GET", (Object) node.uptoKey),
                Command.of("HGET", shared.keys().marker(node.primary), BloomFormat.TOKEN_FIELD),
                Command.script(CHECK, List.of(key), numbers),
                TIME));

    BitSet absent = new BitSet();
    if (replies.get(0) instanceof byte[] upto
        && replies.get(1) instanceof byte[] token
        && replies.get(2) instanceof List<?> answers
        && Arrays.equals(token, (byte[]) answers.get(0))
        && isCurrent(node.upto(upto), Replies.list(replies.get(3)), sentAt)) {
      for (int i = 0; i < hashes.size(); i++) {
        absent.set(i, Replies.number(answers.get(i + 1)) == 0);
      }
    }
    return absent;
  }

  private boolean isCurrent(Upto upto, List<?> time, long sentAt) {
    long now = shared.ticker().now();
    long promisedAt = RedisClock.of(time, sentAt, now).toLocal(upto.millis(), now);
    return now - promisedAt <= shared.maxStaleness().toNanos() && !upto.isSweeping(key);
  }

  /** Follows no redirect: only the primary that holds the bits can vouch for them. */
  private List<@Nullable Object> send(Node node, List<Command> commands) {
    node.breaker.admit();
    try {
      List<@Nullable Object> replies = shared.router().onPrimary(node.primary, commands);
      node.breaker.succeeded();
      return replies;
    } catch (RedisFailure e) {
      node.breaker.failed(e);
      throw e;
    }
  }

  private static Script script(String flags, String resource) {
    return BloomFormat.script(flags, Script.load(BloomBitmap.class, resource).source());
  }
}
