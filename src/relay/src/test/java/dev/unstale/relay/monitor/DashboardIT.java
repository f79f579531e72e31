package dev.unstale.relay.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.PrometheusServer;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the dashboard's queries on a real Prometheus that scrapes the real relay. */
class DashboardIT {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final TestDatabase DATABASE = PostgresServer.shared().createDatabase();
  private static RedisServer redis;
  private static RelayProcess relay;
  private static PrometheusServer prometheus;

  @BeforeAll
  static void start() {
    redis = RedisServer.start();
    relay = RelayProcess.start(DATABASE.url(), redis.url());
    prometheus = PrometheusServer.scraping(relay.httpPort());
    relay.awaitReady();
    DATABASE.execute("INSERT INTO unstale.bloom_filter VALUES ('default', 'products')");
    // A rate needs traffic between two scrapes.
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              redis.client().set("product:1", "stale");
              DATABASE.execute("SELECT unstale.evict('product:1')");
              return !series("rate(unstale_keys_found_total[5m]) > 0").isEmpty();
            });
  }

  @AfterAll
  static void stop() {
    prometheus.close();
    relay.close();
    redis.close();
  }

  static Stream<String> panelQueries() throws IOException {
    return objects(dashboard(), "panels")
        .flatMap(panel -> objects(panel, "targets"))
        .map(target -> target.get("expr").getAsString());
  }

  @ParameterizedTest
  @MethodSource("panelQueries")
  void everyPanelShowsANumber(String query) {
    await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () ->
                assertThat(series(query))
                    .extracting(one -> one.getAsJsonArray("value").get(1).getAsDouble())
                    .isNotEmpty()
                    .allMatch(Double::isFinite));
  }

  /** label_values(SELECTOR, LABEL) is Grafana's own function. */
  @Test
  void everyVariableHasAChoice() throws IOException {
    List<MatchResult> calls =
        objects(dashboard().getAsJsonObject("templating"), "list")
            .map(variable -> variable.get("query").getAsString())
            .flatMap(
                query -> Pattern.compile("label_values\\((.+), (\\w+)\\)").matcher(query).results())
            .toList();

    assertThat(calls)
        .extracting(
            call ->
                series(call.group(1))
                    .get(0)
                    .getAsJsonObject("metric")
                    .get(call.group(2))
                    .getAsString())
        .containsExactly("unstale", "default");
  }

  @Test
  void theRelayExportsEveryMetricThatAnAlertUses() throws IOException {
    List<String> selectors =
        Pattern.compile("\\b(unstale_\\w+|up(?=\\{))(\\{.*?})?")
            .matcher(Files.readString(AlertRulesTest.RULES))
            .results()
            .map(MatchResult::group)
            .toList();

    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> assertThat(selectors).isNotEmpty().noneMatch(one -> series(one).isEmpty()));
  }

  private static List<JsonObject> series(String query) {
    String filledIn =
        query.replace("$job", "unstale").replace("$target", ".+").replace("$__rate_interval", "5m");
    JsonObject answer = JsonParser.parseString(prometheus.query(filledIn)).getAsJsonObject();
    return objects(answer.getAsJsonObject("data"), "result").toList();
  }

  private static JsonObject dashboard() throws IOException {
    String json = Files.readString(Path.of("../../config/dashboard.json"));
    return JsonParser.parseString(json).getAsJsonObject();
  }

  private static Stream<JsonObject> objects(JsonObject parent, String array) {
    return parent.getAsJsonArray(array).asList().stream().map(JsonElement::getAsJsonObject);
  }
}
