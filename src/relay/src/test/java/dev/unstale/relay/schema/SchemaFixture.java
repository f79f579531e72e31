package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ListAssert;

/** A fresh database with the schema, whose owner is no superuser, and no relay. */
abstract class SchemaFixture {
  TestDatabase db = install(PostgresServer.shared().createDatabase());

  private static TestDatabase install(TestDatabase database) {
    var script = new StringBuilder("CREATE SCHEMA unstale;");
    try (Stream<Path> files = Files.list(Path.of("../../db"))) {
      for (Path file : files.sorted().toList()) {
        script.append(Files.readString(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    database.execute(script.toString());
    return database;
  }

  /** Moves the test to a database in another encoding. */
  void useEncoding(String encoding) {
    db = install(PostgresServer.shared().createDatabase(encoding));
  }

  /** The rows that a script appends: the key of a plain eviction, else op, key and value. */
  ListAssert<String> appendedBy(String script) {
    return appendedBy(db, script);
  }

  ListAssert<String> appendedBy(TestDatabase role, String script) {
    db.execute("DELETE FROM unstale.outbox");
    role.execute(script);
    List<String> rows =
        db.queryStrings(
            "SELECT concat_ws(' ', nullif(op, 'evict'), cache_key, value) FROM unstale.outbox");
    return assertThat(rows).as(script);
  }

  AbstractThrowableAssert<?, ?> refusalOf(TestDatabase role, String script) {
    return assertThatThrownBy(() -> role.execute(script), "%s", script);
  }

  /** A column of the only row of {@code unstale.tracked}. */
  String tracked(String column) {
    return db.queryString("SELECT " + column + " FROM unstale.tracked");
  }

  void assertHealthy() {
    assertThat(db.queryStrings("SELECT concat(problem, advice) FROM unstale.tracked"))
        .containsOnly("");
  }

  boolean serverIsAtLeast(int major) {
    return db.queryLong("SHOW server_version_num") / 10_000 >= major;
  }
}
