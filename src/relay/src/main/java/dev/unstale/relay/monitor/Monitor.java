package dev.unstale.relay.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.model.RelayEvents;
import dev.unstale.relay.model.TargetFigures;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves /metrics, /healthz and /readyz. */
public final class Monitor implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 128;
  private static final int MAX_EXCHANGE_SECONDS = 10;
  private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final RelayMetrics metrics;
  private final HttpServer server;

  // A thread per request, bounded by MAX_CONNECTIONS, so that no probe queues behind a scrape.
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "unstale-http");
            thread.setDaemon(true);
            return thread;
          });

  private Monitor(HttpServer server, String target, Callable<TargetFigures> figures) {
    this.server = server;
    this.metrics = new RelayMetrics(target, registry);
    registry.register(new FigureMetrics(target, new RecentFigures<>(figures, System::nanoTime)));
  }

  /**
   * Starts to listen.
   *
   * @param figures called only for a scrape, on a thread of its own; it may block or fail
   * @throws BadSetting if the port cannot be had
   */
  public static Monitor start(
      String address, int port, String target, Callable<TargetFigures> figures) {
    Monitor monitor = new Monitor(bind(address, port), target, figures);
    monitor.server.setExecutor(monitor.threads);
    monitor.server.createContext("/", monitor::handle);
    monitor.server.start();
    return monitor;
  }

  /** Adds a gauge for each Bloom filter. The source is called as that of the figures is. */
  public void watchBlooms(String target, Callable<Map<String, Double>> falsePositiveRates) {
    registry.register(
        new BloomMetric(target, new RecentFigures<>(falsePositiveRates, System::nanoTime)));
  }

  /** Where the daemon reports. */
  public RelayEvents events() {
    return metrics;
  }

  /** The port in use, which the system chose if 0 was asked for. */
  public int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  private static HttpServer bind(String address, int port) {
    // The JDK's server has no limits by default, and takes them only as system properties.
    System.setProperty("jdk.httpserver.maxConnections", String.valueOf(MAX_CONNECTIONS));
    System.setProperty("sun.net.httpserver.maxReqTime", String.valueOf(MAX_EXCHANGE_SECONDS));
    System.setProperty("sun.net.httpserver.maxRspTime", String.valueOf(MAX_EXCHANGE_SECONDS));
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      return HttpServer.create(new InetSocketAddress(address, port), 0);
    } catch (IOException e) {
      throw new BadSetting(
          "Cannot listen on port %d of %s: %s. Change --http-port or --http-address"
              .formatted(port, address, e.getMessage()));
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
        exchange.getResponseHeaders().set("Allow", "GET, HEAD");
        replyLine(exchange, 405, "Use GET");
        return;
      }
      switch (exchange.getRequestURI().getPath()) {
        case "/healthz" -> replyLine(exchange, 200, "ok");
        case "/readyz" -> replyReadiness(exchange);
        case "/metrics" -> replyMetrics(exchange);
        default -> replyLine(exchange, 404, "Try /metrics, /healthz or /readyz");
      }
    }
  }

  private void replyReadiness(HttpExchange exchange) throws IOException {
    List<String> unavailable = metrics.unavailable();
    if (unavailable.isEmpty()) {
      replyLine(exchange, 200, "ready");
    } else {
      replyLine(exchange, 503, "waiting for " + String.join(" and ", unavailable));
    }
  }

  private void replyMetrics(HttpExchange exchange) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    reply(exchange, 200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
  }

  private static void replyLine(HttpExchange exchange, int status, String line) throws IOException {
    reply(exchange, status, PLAIN_TEXT, (line + "\n").getBytes(UTF_8));
  }

  private static void reply(HttpExchange exchange, int status, String contentType, byte[] body)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", contentType);
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, -1);
    } else {
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
