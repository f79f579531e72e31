package dev.unstale.relay.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.model.Dependency;
import dev.unstale.relay.model.Op;
import dev.unstale.relay.model.TargetFigures;
import dev.unstale.relay.model.TargetFigures.Count;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MonitorTest {
  static final TargetFigures FIGURES =
      new TargetFigures(
          new Count(12, false),
          Duration.ofMillis(1500),
          new Count(3, false),
          new Count(4, false),
          8192,
          true,
          2);

  private static final HttpClient HTTP =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  @Test
  void metricsShowWhatTheDaemonAndTheDatabaseReport() throws Exception {
    try (Monitor monitor = Monitor.start("127.0.0.1", 0, "eu", () -> FIGURES)) {
      monitor.events().applied(Op.EVICT, 5);
      monitor.events().applied(Op.EVICT, 2);
      monitor.events().keysFound(6);
      monitor.events().batchConfirmed(Duration.ofMillis(2));
      monitor.events().repairStarted();
      monitor.events().leading(true);
      monitor.events().available(Dependency.POSTGRES, true);

      assertThat(send(monitor, "GET", "/metrics").body().lines())
          .contains(
              "unstale_applied_total{op=\"evict\",target=\"eu\"} 7.0",
              "unstale_applied_total{op=\"put\",target=\"eu\"} 0.0",
              "unstale_keys_found_total{target=\"eu\"} 6.0",
              "unstale_commit_to_apply_seconds_bucket{target=\"eu\",le=\"0.001\"} 0",
              "unstale_commit_to_apply_seconds_bucket{target=\"eu\",le=\"0.0025\"} 1",
              "unstale_repairs_total{target=\"eu\"} 1.0",
              "unstale_leader{target=\"eu\"} 1.0",
              "unstale_outage{dependency=\"postgres\",target=\"eu\"} 0.0",
              "unstale_outage{dependency=\"redis\",target=\"eu\"} 1.0",
              "unstale_backlog_rows{target=\"eu\"} 12.0",
              "unstale_lag_seconds{target=\"eu\"} 1.5",
              "unstale_retries{target=\"eu\"} 3.0",
              "unstale_dead_letters{target=\"eu\"} 4.0",
              "unstale_outbox_bytes{target=\"eu\"} 8192.0",
              "unstale_alarm{target=\"eu\"} 1.0",
              "unstale_broken_templates{target=\"eu\"} 2.0",
              "unstale_figures_known{target=\"eu\"} 1.0");
    }
  }

  @Test
  void theManualListsEveryMetric() throws Exception {
    try (Monitor monitor = Monitor.start("127.0.0.1", 0, "eu", () -> FIGURES)) {
      List<String> names =
          send(monitor, "GET", "/metrics")
              .body()
              .lines()
              .filter(line -> line.startsWith("# TYPE"))
              .map(line -> "| `" + line.split(" ", -1)[2])
              .toList();

      assertThat(Files.readString(Path.of("../../docs/monitoring.md"))).contains(names);
    }
  }

  @Test
  void readinessFollowsBothServersAndHealthNeither() throws Exception {
    try (Monitor monitor = Monitor.start("127.0.0.1", 0, "eu", () -> FIGURES)) {
      assertThat(answer(monitor, "/readyz")).isEqualTo("503 waiting for postgres and redis\n");
      assertThat(answer(monitor, "/healthz")).isEqualTo("200 ok\n");

      monitor.events().available(Dependency.POSTGRES, true);
      monitor.events().available(Dependency.REDIS, true);
      assertThat(answer(monitor, "/readyz")).isEqualTo("200 ready\n");

      monitor.events().available(Dependency.REDIS, false);
      assertThat(answer(monitor, "/readyz")).isEqualTo("503 waiting for redis\n");
    }
  }

  @Test
  void aDatabaseThatHangsLeavesItsFiguresOut() throws Exception {
    CompletableFuture<TargetFigures> never = new CompletableFuture<>();
    try (Monitor monitor = Monitor.start("127.0.0.1", 0, "eu", never::get)) {
      assertThat(answer(monitor, "/metrics"))
          .contains("unstale_figures_known{target=\"eu\"} 0.0", "unstale_leader")
          .doesNotContain("unstale_backlog_rows");
      assertThat(answer(monitor, "/healthz")).isEqualTo("200 ok\n");
    } finally {
      never.cancel(true);
    }
  }

  @Test
  void clientsThatStallDoNotHoldUpAProbe() throws Exception {
    List<Socket> stalled = new ArrayList<>();
    try (Monitor monitor = Monitor.start("127.0.0.1", 0, "eu", () -> FIGURES)) {
      for (int i = 0; i < 20; i++) {
        stalled.add(new Socket("127.0.0.1", monitor.port()));
        stalled.get(i).getOutputStream().write("GET /met".getBytes(StandardCharsets.UTF_8));
      }

      assertThat(answer(monitor, "/healthz")).isEqualTo("200 ok\n");
    } finally {
      for (Socket socket : stalled) {
        socket.close();
      }
    }
  }

  @Test
  void otherPathsAndMethodsAreRefused() throws Exception {
    try (Monitor monitor = Monitor.start("127.0.0.1", 0, "eu", () -> FIGURES)) {
      assertThat(answer(monitor, "/healthz/more")).startsWith("404 ");
      assertThat(send(monitor, "POST", "/healthz").statusCode()).isEqualTo(405);
      assertThat(send(monitor, "HEAD", "/healthz").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void aTakenPortIsAConfigurationError() {
    try (Monitor first = Monitor.start("127.0.0.1", 0, "eu", () -> FIGURES)) {
      assertThatThrownBy(() -> Monitor.start("127.0.0.1", first.port(), "eu", () -> FIGURES))
          .isInstanceOf(BadSetting.class)
          .hasMessageContainingAll("port " + first.port(), "--http-port")
          .hasMessageNotContaining("\n");
    }
  }

  private static String answer(Monitor monitor, String path) throws Exception {
    HttpResponse<String> response = send(monitor, "GET", path);
    return response.statusCode() + " " + response.body();
  }

  private static HttpResponse<String> send(Monitor monitor, String method, String path)
      throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + monitor.port() + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .timeout(Duration.ofSeconds(8))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
