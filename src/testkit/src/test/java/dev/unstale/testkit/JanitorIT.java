package dev.unstale.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JanitorIT {
  @Test
  void aJvmThatEndsWithoutItsShutdownHooksLeavesNothingBehind(@TempDir Path temp) {
    var jvm =
        new ProcessBuilder(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                Careless.class.getName()));

    int port = Integer.parseInt(CommandResult.of(jvm).orThrow().stdout().strip());

    await().atMost(Child.PATIENCE).untilAsserted(() -> assertThat(temp).isEmptyDirectory());
    await().until(() -> !listens(port));
  }

  private static boolean listens(int port) {
    try (var socket = new Socket(Ports.HOST, port)) {
      return socket.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }

  static final class Careless {
    public static void main(String[] args) {
      RedisServer redis = RedisServer.start();
      redis.pause();
      System.out.println(redis.port());
      Runtime.getRuntime().halt(0);
    }
  }
}
