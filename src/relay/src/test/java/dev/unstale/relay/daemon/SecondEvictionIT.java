package dev.unstale.relay.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.RelayProcess;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SecondEvictionIT {
  @AutoClose final Stack stack = new Stack();

  @Test
  void aLateWriteBackIsDeletedEvenAcrossARestart() {
    RelayProcess first = stack.startRelay("--again-delay", "1h");
    stack.apply(
        """
        SELECT unstale.evict('raced'), unstale.put('overwritten', 'new', 1), unstale.put('intact', 'new', 1);
        INSERT INTO unstale.outbox (cache_key, again) VALUES ('once', false)
        """);
    stack.redis().mset("raced", "old", "overwritten", "old", "once", "refilled");
    first.terminate();

    stack.startRelay("--again-delay", "200ms");
    stack.awaitRepeated();
    assertThat(stack.redis().mget("raced", "overwritten", "intact", "once"))
        .containsExactly(null, null, "new", "refilled");
  }

  @Test
  void aRepeatedEvictionSparesALaterPut() {
    stack.startRelay("--again-delay", "3s");
    stack.redis().set("key", "old");
    stack.sql("SELECT unstale.evict('key')");
    Stack.until(() -> !stack.redis().exists("key"));
    stack.sql("SELECT unstale.put('key', 'new', 1)");
    stack.awaitRepeated();
    assertThat(stack.redis().get("key")).isEqualTo("new");
  }
}
