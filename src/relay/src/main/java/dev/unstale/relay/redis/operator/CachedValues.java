package dev.unstale.relay.redis.operator;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.NodeConnection;
import dev.unstale.protocol.Primary;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.RedisRouter;
import dev.unstale.protocol.Replies;
import dev.unstale.protocol.ReplyError;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads many values, holding only a few megabytes at a time. */
public final class CachedValues {

  private static final long MAX_BYTES_PER_READ = 4 << 20;

  /** Is told of each key by its place in the list. Absent keys are left out. */
  public interface Reader {
    void string(int index, byte[] value);

    void otherType(int index);
  }

  private final RedisRouter redis;

  public CachedValues(RedisRouter redis) {
    this.redis = redis;
  }

  /** Asks for the sizes first, so as to know how many values fit in one reply. */
  public void read(List<String> keys, Reader reader) {
    List<@Nullable Object> sizes = redis.forEachKey(keys, key -> Command.of("STRLEN", key));
    int from = 0;
    long bytes = 0;
    for (int i = 0; i < keys.size(); i++) {
      bytes += sizes.get(i) instanceof Long size ? size : 0;
      if (bytes >= MAX_BYTES_PER_READ || i == keys.size() - 1) {
        readAtOnce(keys.subList(from, i + 1), from, reader);
        from = i + 1;
        bytes = 0;
      }
    }
  }

  /** Hands over the current token of every tag. */
  public void forEachTagToken(Consumer<String> tokens) {
    for (Primary primary : redis.topology().primaries()) {
      try (NodeConnection connection = redis.deployment().connect(primary.endpoint())) {
        KeyScan.run(
            connection,
            RedisKeys.TAGS + "*",
            Long.MAX_VALUE,
            tags ->
                redis.forEachKey(tags, tag -> Command.of("GET", tag)).stream()
                    .filter(token -> token != null)
                    .forEach(token -> tokens.accept(Replies.text(token))));
      }
    }
  }

  private void readAtOnce(List<String> keys, int offset, Reader reader) {
    List<@Nullable Object> values = redis.forEachKey(keys, key -> Command.of("GET", key));
    for (int i = 0; i < keys.size(); i++) {
      if (values.get(i) instanceof byte[] value) {
        reader.string(offset + i, value);
      } else if (values.get(i) instanceof ReplyError error) {
        if (!error.code().equals("WRONGTYPE")) {
          throw new RedisFailure(redis.topology().primaryOf(keys.get(i)).endpoint(), "GET", error);
        }
        reader.otherType(offset + i);
      }
    }
  }
}
