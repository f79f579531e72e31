package dev.unstale.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HitCounterTest {

  @Test
  void isExactWithMoreThreadsThanCells() {
    HitCounter counter = new HitCounter();

    IntStream.range(0, 300)
        .mapToObj(
            thread ->
                Waits.async(() -> IntStream.range(0, 10_000).peek(n -> counter.increment()).sum()))
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(counter.sum()).isEqualTo(3_000_000);
  }
}
