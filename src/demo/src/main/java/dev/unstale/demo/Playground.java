package dev.unstale.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.unstale.testkit.Ports;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.RelayProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Locale;

/** Keeps the servers up for whoever is at the terminal. */
final class Playground {
  private static final int PRODUCT = 42;
  private static final String INSTRUCTIONS =
      """

      product:42 is cached. In another terminal, in this folder, watch it go:

      %1$s get product:42
      %2$s %3$s -c "SELECT unstale.evict('product:42')"
      %1$s get product:42

      Let a trigger evict for you, and change a row with plain SQL:

      %1$s set product:42 199
      %2$s %3$s -c "SELECT unstale.track('products', 'product:{id}')"
      %2$s %3$s -c "UPDATE products SET price = 99 WHERE id = 42"
      %1$s get product:42

      Ask the relay:

      export UNSTALE_DATABASE_URL=%3$s UNSTALE_REDIS_URL=%4$s
      java -jar src/relay/target/unstale.jar status
      java -jar src/relay/target/unstale.jar why product:42
      curl http://%5$s:%6$d/metrics

      Press Enter to stop everything.\s""";

  private Playground() {}

  static void offer(Shop shop, RelayProcess relay) throws IOException {
    var keyboard = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.out.print("\nKeep the servers up, to play with psql and redis-cli? [y/N] ");
    String answer = keyboard.readLine();
    if (answer == null || !answer.strip().toLowerCase(Locale.ROOT).startsWith("y")) {
      return;
    }
    shop.cache(PRODUCT, shop.truePrice(PRODUCT));
    System.out.printf(
        Locale.ROOT,
        INSTRUCTIONS,
        Programs.redisCli() + " -p " + shop.redis().port(),
        Programs.postgres("psql"),
        shop.database().url(),
        shop.redis().url(),
        Ports.HOST,
        relay.httpPort());
    keyboard.readLine();
  }
}
