package dev.unstale.testkit;

import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The packaged relay, run as users run it. The system property {@code relay.jar} names the jar. */
public final class RelayProcess extends JvmProcess {
  /** Starts faster and takes less processor time than the defaults, at some cost in top speed. */
  private static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private final int httpPort;

  /** An answer from the relay's HTTP port. */
  public record Response(int status, String body) {}

  private RelayProcess(ProcessBuilder builder, int httpPort) {
    super(builder, Janitor.newFolder("relay"));
    this.httpPort = httpPort;
  }

  /** Starts {@code unstale run} between two servers, and does not wait for it. */
  public static RelayProcess start(String databaseUrl, String redisUrl, String... flags) {
    var all = new ArrayList<>(List.of("--database-url=" + databaseUrl, "--redis-url=" + redisUrl));
    all.addAll(List.of(flags));
    return start(QUICK_START, Map.of(), all);
  }

  /** Starts {@code unstale run} with a free HTTP port and otherwise only what is given. */
  public static RelayProcess start(
      List<String> jvmOptions, Map<String, String> env, List<String> flags) {
    int httpPort = Ports.free();
    var arguments = new ArrayList<>(List.of("run", "--http-port=" + httpPort));
    arguments.addAll(flags);
    return new RelayProcess(java(jvmOptions, env, arguments), httpPort);
  }

  /** Runs one command, such as {@code "status", "--json"}, to its end. */
  public static CommandResult command(String... arguments) {
    return command(Map.of(), arguments);
  }

  public static CommandResult command(Map<String, String> env, String... arguments) {
    return CommandResult.of(java(QUICK_START, env, List.of(arguments)));
  }

  /** The packaged relay. */
  public static Path jar() {
    Path jar = Path.of(System.getProperty("relay.jar", "src/relay/target/unstale.jar"));
    if (!Files.isRegularFile(jar)) {
      throw new IllegalStateException(jar + " is missing. Run: mvn -DskipTests package");
    }
    return jar;
  }

  /** Runs one command on a JVM with only these options, as a benchmark needs. */
  public static CommandResult command(List<String> jvmOptions, List<String> arguments) {
    return CommandResult.of(java(jvmOptions, Map.of(), arguments));
  }

  /** Waits until /readyz answers 200; fails with the log if the relay exits first. */
  public RelayProcess awaitReady() {
    child.await("/readyz", () -> get("/readyz").status() == HttpURLConnection.HTTP_OK);
    return this;
  }

  /** Waits until the log contains some text. */
  public RelayProcess awaitLog(String text) {
    child.await("\"" + text + "\" in the log", () -> log().contains(text));
    return this;
  }

  public Response get(String path) {
    return Unchecked.get(
        () -> {
          var uri = URI.create("http://" + Ports.HOST + ":" + httpPort + path);
          var http = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
          http.setReadTimeout((int) Child.PATIENCE.toMillis());
          int status = http.getResponseCode();
          try (var body = status < 400 ? http.getInputStream() : http.getErrorStream()) {
            byte[] bytes = body == null ? new byte[0] : body.readAllBytes();
            return new Response(status, new String(bytes, StandardCharsets.UTF_8));
          }
        });
  }

  public int httpPort() {
    return httpPort;
  }

  private static ProcessBuilder java(
      List<String> jvmOptions, Map<String, String> env, List<String> arguments) {
    List<String> command = javaWith(jvmOptions);
    command.addAll(List.of("-jar", jar().toAbsolutePath().toString()));
    command.addAll(arguments);
    var builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.startsWith("UNSTALE_"));
    builder.environment().putAll(env);
    return builder;
  }
}
