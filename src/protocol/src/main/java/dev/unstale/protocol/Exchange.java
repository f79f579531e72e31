package dev.unstale.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One caller's commands on their way to a server. Closing it gives up whatever it holds. */
interface Exchange extends AutoCloseable {

  /** Waits for a reply to each command, or throws {@link RedisFailure}. */
  List<@Nullable Object> receive();

  @Override
  void close();
}
