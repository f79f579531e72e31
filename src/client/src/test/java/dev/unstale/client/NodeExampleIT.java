package dev.unstale.client;

import static dev.unstale.client.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.RedisServer;
import dev.unstale.testkit.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Node example and the Java client on one cache, behind the real relay. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NodeExampleIT {
  private static final File EXAMPLE = new File("../../examples/node");

  record Product(String name) {}

  record Answer(Product value, String from) {
    Answer(String name, String from) {
      this(new Product(name), from);
    }
  }

  private final RedisServer redis = RedisServer.start();
  private final Stack stack = new Stack(redis.url());
  private final TestDatabase database = stack.database;
  private final Unstale java = Clients.builder(redis.url()).build();

  /** With no L1, so that what it reads is what Redis holds. */
  private final UnstaleCache<Long, Product> products =
      java.cache("product", Codec.json(Product.class)).l1MaxEntries(0).build(this::find);

  private Process node;

  @BeforeAll
  void start() throws IOException {
    // A reader of the view takes its snapshot, and then waits while a test holds the lock.
    database.execute(
        """
        CREATE TABLE product_row (id bigint PRIMARY KEY, name text);
        INSERT INTO product_row SELECT id, 'old' FROM generate_series(1, 9) id;
        CREATE VIEW product AS
          SELECT * FROM product_row WHERE pg_advisory_xact_lock_shared(id)::text = ''
        """);
    Path program = Path.of(Programs.find("node", "TEST_NODE"));
    ProcessBuilder install =
        new ProcessBuilder("env", "npm", "ci", "--no-audit", "--ignore-scripts");
    install
        .environment()
        .merge("PATH", program.getParent().toString(), (rest, first) -> first + ":" + rest);
    CommandResult.of(install.directory(EXAMPLE)).orThrow();

    ProcessBuilder run = new ProcessBuilder(program.toString(), "products.js").directory(EXAMPLE);
    run.environment().putAll(Map.of("DATABASE_URL", database.url(), "REDIS_URL", redis.url()));
    node = run.redirectErrorStream(true).start();
    awaitInL1(9, "old");
  }

  @AfterAll
  void stop() throws Exception {
    try (redis;
        stack;
        java) {
      node.getOutputStream().close();
      assertThat(node.waitFor(30, TimeUnit.SECONDS)).as("ends with its input").isTrue();
    } finally {
      node.destroyForcibly();
    }
  }

  @Test
  void eachReadsWhatTheOtherFilled() {
    assertThat(ask("get 1")).isEqualTo(new Answer("old", "database"));
    assertThat(ask("get 404")).isEqualTo(new Answer((Product) null, "database"));
    assertThat(products.get(1L, id -> new Product("loaded"))).contains(new Product("old"));
    assertThat(products.get(404L, id -> new Product("loaded"))).isEmpty();

    products.get(2L, id -> new Product("é\n😀"));
    products.get(405L);
    assertThat(ask("get 2")).isEqualTo(new Answer("é\n😀", "redis"));
    assertThat(ask("get 405")).isEqualTo(new Answer((Product) null, "redis"));
  }

  @Test
  void eachEvictsWhatTheOtherHolds() throws SQLException {
    awaitInL1(3, "old");
    rename(3, "from Java");
    try (Connection connection = database.connect()) {
      products.evict(connection, 3L);
    }
    awaitInL1(3, "from Java");

    try (Unstale second = Clients.builder(redis.url()).build()) {
      UnstaleCache<Long, Product> withL1 =
          second
              .cache("product", Codec.json(Product.class))
              .ttl(Duration.ofHours(2))
              .l1Ttl(Duration.ofHours(1))
              .build(this::find);
      assertThat(withL1.get(3L)).contains(new Product("from Java"));
      ask("rename 3 from Node");
      assertThat(ask("get 3").value()).isEqualTo(new Product("from Node"));
      eventually(() -> assertThat(withL1.get(3L)).contains(new Product("from Node")));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "4, evict, product:4",
    "5, evict, unstale:tag:cache:product",
    "6, evict_prefix, product:6"
  })
  void aFillOfNodesThatAnEvictionOvertookIsRefused(long id, String op, String key)
      throws SQLException {
    CompletableFuture<Answer> racing;
    try (Connection gate = database.begin()) {
      TestDatabase.execute(gate, "SELECT pg_advisory_xact_lock(?)", id);
      racing = Waits.async(() -> ask("get " + id));
      eventually(
          () ->
              assertThat(
                      database.queryLong(
                          "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND objid::bigint = ?",
                          id))
                  .isOne());
      rename(id, "new");
      database.execute(Stack.evictOnce(op, key));
      stack.awaitCaughtUp(java);
    }
    assertThat(racing.join()).isEqualTo(new Answer("old", "database"));
    assertThat(products.peek(id)).isEmpty();
    assertThat(ask("get " + id)).isEqualTo(new Answer("new", "database"));
  }

  @Test
  void aFillOfJavasThatNodesWriteOvertookIsRefused() {
    Loader<Long, Product> overtaken =
        id -> {
          Product old = find(id);
          ask("rename 7 new");
          return old;
        };
    assertThat(products.get(7L, overtaken)).contains(new Product("old"));
    assertThat(ask("get 7")).isEqualTo(new Answer("new", "database"));
  }

  @Test
  void nodeReadsWithoutRedisAndDropsItsL1() {
    awaitInL1(8, "old");
    redis.kill();
    try {
      rename(8, "new");
      eventually(() -> assertThat(ask("get 8").value()).isEqualTo(new Product("new")));
    } finally {
      redis.restart();
    }
    stack.awaitCaughtUp(java);
    eventually(() -> assertThat(java.status().breakerOpen()).isFalse());
    rename(8, "newer");
    database.execute(Stack.evictOnce("evict", "product:8"));
    awaitInL1(8, "newer");
  }

  private void awaitInL1(long id, String name) {
    eventually(() -> assertThat(ask("get " + id)).isEqualTo(new Answer(name, "l1")));
  }

  private void rename(long id, String name) {
    database.execute("UPDATE product_row SET name = ? WHERE id = ?", name, id);
  }

  private Product find(long id) {
    return database.queryStrings("SELECT name FROM product_row WHERE id = ?", id).stream()
        .map(Product::new)
        .findFirst()
        .orElse(null);
  }

  private Answer ask(String command) {
    return Waits.async(
            () -> {
              try {
                node.outputWriter(UTF_8).append(command).append('\n').flush();
                String line = node.inputReader(UTF_8).readLine();
                assertThat(line).startsWith("{").doesNotContain("\"error\"");
                return new Gson().fromJson(line, Answer.class);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            })
        .join();
  }
}
