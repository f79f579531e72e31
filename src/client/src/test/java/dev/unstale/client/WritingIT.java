package dev.unstale.client;

import static dev.unstale.client.Waits.async;
import static dev.unstale.client.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Outbox rows from the client, and what a writer reads before, during and after its commit. */
class WritingIT {

  @RegisterExtension final Clients clients = new Clients();

  private final Stack stack = Stack.shared();
  private final String name = clients.name;
  private final Source source = stack.source(name);

  /** The relay feeds another Redis, so whatever is evicted here, the client evicted. */
  private final Unstale unstale = clients.connect(Clients.builder(LoneRedis.URL));

  private final UnstaleCache<Long, String> cache =
      clients.cache(unstale).tags((Long id) -> List.of(name)).build(source);

  @Test
  void everyEvictionIsOneRowInTheCallersTransaction() throws SQLException {
    try (Connection connection = stack.database.begin()) {
      cache.evict(connection, 9L);
      connection.rollback();
      cache.evict(connection, 1L);
      cache.evict(connection, 2L, 8);
      cache.evictAll(connection, List.of(3L, 4L, 3L));
      cache.evictAll(connection, List.of());
      cache.clear(connection);
      unstale.evictTag(connection, name);
      connection.commit();
    }

    assertThat(
            stack.database.queryStrings(
                """
                SELECT concat_ws(' ', op, replace(cache_key, ?, 'NAME'), version) FROM unstale.outbox
                WHERE cache_key ~ (? || '(:|$)') AND NOT again ORDER BY id
                """,
                name,
                name))
        .containsExactly(
            "evict NAME:1",
            "evict NAME:2 8",
            "evict NAME:3",
            "evict NAME:4",
            "evict unstale:tag:cache:NAME",
            "evict unstale:tag:NAME");
  }

  @Test
  void theHelperLetsEveryThreadReadTheWriteAtOnce() throws SQLException {
    List<Unstale.Work<?>> evictions =
        List.of(
            connection -> done(() -> cache.evict(connection, 1L)),
            connection -> done(() -> cache.clear(connection)),
            connection -> done(() -> unstale.evictTag(connection, name)),
            connection ->
                done(
                    () ->
                        cache.evictAll(connection, LongStream.range(0, 10_001).boxed().toList())));
    for (Unstale.Work<?> eviction : evictions) {
      cache.get(1L);
      String value = "write " + evictions.indexOf(eviction);

      unstale.inTransaction(
          stack.pool,
          connection -> {
            Stack.write(connection, name, 1, value);
            return eviction.run(connection);
          });

      assertThat(async(() -> cache.get(1L)).join()).contains(value);
    }
  }

  @Test
  void aWriterReadsItsOwnPutBeforeTheRelayHasAppliedIt() throws SQLException {
    try (FakeRelay relay = new FakeRelay(LoneRedis.SERVER, name)) {
      Unstale client = clients.connect(relay.builder());
      UnstaleCache<Long, String> pushed = clients.cache(client).pushed().build(source);
      LoneRedis.SERVER.client().set(clients.key(1), "old");
      relay.promise(relay.now());
      assertThat(pushed.get(1L)).contains("old");

      client.inTransaction(
          stack.pool,
          connection -> {
            Stack.write(connection, name, 1, "new");
            return done(() -> pushed.put(connection, 1L, "new", 2));
          });

      assertThat(pushed.get(1L)).contains("new");
    }
  }

  @Test
  void theHelperCachesNothingOfATransactionThatRollsBack() {
    stack.commit(name, 1, "committed");

    assertThatThrownBy(
            () ->
                unstale.inTransaction(
                    stack.pool,
                    connection -> {
                      Stack.write(connection, name, 1, "dirty");
                      assertThat(cache.get(1L, id -> Stack.read(connection, name, id)))
                          .contains("dirty");
                      throw new SQLException("give up");
                    }))
        .hasMessage("give up");

    assertThat(cache.get(1L)).contains("committed");
  }

  @Test
  void norIsAnythingCachedInACallersOwnTransactionOnceItHasEvicted() throws SQLException {
    stack.commit(name, 1, "committed");
    stack.commit(name, 3, "untouched");
    cache.getAll(List.of(1L, 3L));
    try (Connection connection = stack.pool.getConnection()) {
      UnstaleCache<Long, String> onConnection =
          clients
              .cache(unstale)
              .tags((Long id) -> List.of(name))
              .build(id -> Stack.read(connection, name, id));
      connection.setAutoCommit(false);
      Stack.write(connection, name, 1, "dirty");
      Stack.write(connection, name, 2, "dirty");
      cache.evict(connection, 1L);

      assertThat(List.of(onConnection.get(1L), onConnection.get(2L)))
          .containsOnly(Optional.of("dirty"));
      assertThat(onConnection.getAll(List.of(1L, 2L, 3L)).values())
          .containsExactly("dirty", "dirty", "untouched");
      assertThat(async(() -> cache.get(1L)).join()).contains("committed");
      connection.rollback();

      assertThat(onConnection.getAll(List.of(1L, 2L))).containsExactly(Map.entry(1L, "committed"));
      assertThat(onConnection.stats().l1Size()).as("caching resumes").isEqualTo(2);
    }
  }

  @Test
  void closingAHandleOfTheConnectionDoesNotEndItsTransaction() throws SQLException {
    stack.commit(name, 1, "committed");
    try (Connection connection = stack.pool.getConnection()) {
      connection.setAutoCommit(false);
      try (Connection handle = handleOf(connection)) {
        Stack.write(handle, name, 1, "dirty");
        cache.evict(handle, 1L);
      }

      assertThat(cache.get(1L, id -> Stack.read(connection, name, id))).contains("dirty");
      connection.rollback();
    }

    assertThat(cache.get(1L)).contains("committed");
  }

  @Test
  void aThreadReadsWhatItCommittedItself() throws SQLException {
    cache.get(1L);
    try (Connection connection = stack.pool.getConnection()) {
      Stack.write(connection, name, 1, "auto-commit");
      cache.evict(connection, 1L);
      assertThat(cache.get(1L)).contains("auto-commit");

      connection.setAutoCommit(false);
      Stack.write(connection, name, 1, "by hand");
      cache.evict(connection, 1L);
      connection.commit();
    }
    assertThat(cache.get(1L)).contains("by hand");
  }

  @Test
  void aProcessHeedsTheAnnouncementThatItCaused() throws SQLException {
    Unstale client = clients.connect(Clients.builder(stack.redisUrl));
    Stack.awaitPromise(client);
    UnstaleCache<Long, String> relayed = clients.cache(client).build(source);
    stack.commit(name, 1, "old");
    try (Connection connection = stack.database.begin()) {
      Stack.write(connection, name, 1, "new");
      // On a thread that then ends, so that only the announcement can tell of the commit.
      async(() -> done(() -> relayed.evict(connection, 1L))).join();
      assertThat(relayed.get(1L)).contains("old");
      connection.commit();
    }

    eventually(() -> assertThat(relayed.get(1L)).contains("new"));
  }

  @Test
  void oneEvictionReachesTwoSchemaVersionsUnderAKeyPrefix() {
    try (Stack prefixed = new Stack(stack.redisUrl, "--target", "shop", "--key-prefix", "shop/")) {
      Unstale client =
          clients.connect(Clients.builder(stack.redisUrl).target("shop").keyPrefix("shop/"));
      Stack.awaitPromise(client);
      UnstaleCache<Long, String> one =
          clients.cache(client).schemaVersion(1).build(prefixed.source(name));
      UnstaleCache<Long, String> two =
          clients.cache(client).schemaVersion(2).build(prefixed.source(name));
      prefixed.commit(name, 1, "old");
      assertThat(List.of(one.get(1L), two.get(1L))).containsOnly(Optional.of("old"));

      prefixed.commit(name, 1, "new", Stack.evictOnce("evict", clients.key(1)));

      eventually(
          () -> assertThat(List.of(one.get(1L), two.get(1L))).containsOnly(Optional.of("new")));
    }
  }

  @Test
  void mistakesNameTheirRemedy() throws SQLException {
    try (Connection noSchema = PostgresServer.shared().createDatabase().connect();
        Connection noGrant = stack.database.createRole().connect()) {
      assertThatThrownBy(() -> cache.evict(noSchema, 1L)).hasMessageContaining("unstale migrate");
      assertThatThrownBy(() -> cache.evict(noGrant, 1L)).hasMessageContaining("grant_writer");
      assertThatIllegalStateException()
          .isThrownBy(() -> cache.put(noGrant, 1L, "value", 1))
          .withMessageContaining("pushed()");
      assertThatIllegalArgumentException().isThrownBy(() -> cache.evict(noGrant, 1L, -1));
    }
  }

  @Test
  void aGrantedWriterNeedsNothingMore() throws SQLException {
    TestDatabase writer = stack.database.createRole();
    stack.database.execute("SELECT unstale.grant_writer(?::name)", writer.user());
    UnstaleCache<Long, String> pushed = clients.cache(unstale).pushed().build(source);
    try (Connection connection = writer.connect()) {
      pushed.evictAll(connection, List.of(2L, 3L));
      pushed.put(connection, 1L, "exact bytes", 1);
    }

    eventually(
        () ->
            assertThat(Stack.sharedRedis().client().get(clients.key(1))).isEqualTo("exact bytes"));
    assertThat(Stack.sharedRedis().client().ttl(clients.key(1))).isBetween(3_000L, 3_600L);
  }

  private interface Statement {
    void run() throws SQLException;
  }

  private static boolean done(Statement statement) {
    try {
      statement.run();
      return true;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** What a transaction-aware DataSource lends out. */
  private static Connection handleOf(Connection connection) {
    AtomicBoolean closed = new AtomicBoolean();
    InvocationHandler handler =
        (proxy, method, args) ->
            switch (method.getName()) {
              case "close" -> closed.getAndSet(true);
              case "isClosed" -> closed.get();
              default -> method.invoke(connection, args);
            };
    return (Connection)
        Proxy.newProxyInstance(
            WritingIT.class.getClassLoader(), new Class<?>[] {Connection.class}, handler);
  }
}
