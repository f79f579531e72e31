package dev.unstale.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Prometheus that scrapes one port every second, as the job {@code unstale}. */
public final class PrometheusServer implements AutoCloseable {
  private static final String CONFIG =
      """
      global: { scrape_interval: 1s, scrape_timeout: 1s }
      scrape_configs:
        - job_name: unstale
          static_configs: [{ targets: ["%s:%d"] }]
      """;

  private final Path folder = Janitor.newFolder("prometheus");
  private final String address = Ports.HOST + ":" + Ports.free();
  private final Child child;

  private PrometheusServer(int scrapedPort) {
    Path config = folder.resolve("prometheus.yml");
    Unchecked.run(() -> Files.writeString(config, CONFIG.formatted(Ports.HOST, scrapedPort)));
    var command =
        new ProcessBuilder(
            Programs.find("prometheus", "TEST_PROMETHEUS"),
            "--config.file=" + config,
            "--storage.tsdb.path=" + folder.resolve("data"),
            "--web.listen-address=" + address);
    child = new Child(command, folder.resolve("log"), "KILL");
    child.await("Prometheus", () -> !get("/-/ready").isEmpty());
  }

  public static PrometheusServer scraping(int port) {
    return new PrometheusServer(port);
  }

  /** The JSON answer to an instant query. A query that Prometheus rejects throws. */
  public String query(String promQl) {
    return get("/api/v1/query?query=" + URLEncoder.encode(promQl, UTF_8));
  }

  @Override
  public void close() {
    child.kill();
    Janitor.remove(folder);
  }

  private String get(String path) {
    return Unchecked.get(
        () -> {
          URLConnection http =
              URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
          http.setReadTimeout((int) Child.PATIENCE.toMillis());
          try (InputStream body = http.getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
          }
        });
  }
}
