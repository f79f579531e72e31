package dev.unstale.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles every Java example of the manual, from outside the package, as a reader would. */
class ManualTest {

  private static final Pattern EXAMPLE = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);

  /** What the examples take for granted. */
  private static final String APPLICATION =
      """
      import com.google.gson.reflect.TypeToken;
      import dev.unstale.client.*;
      import java.nio.file.Path;
      import java.sql.*;
      import java.time.Duration;
      import java.util.*;

      abstract class Application {
        record Product(long id, long version) {}
        record Page(String category, int number) {}

        Unstale unstale;
        UnstaleCache<Long, String> names;
        javax.sql.DataSource dataSource;
        Connection connection;

        abstract String findName(long id) throws SQLException;
        abstract String findPrice(long id) throws SQLException;
        abstract Product findProduct(long id) throws SQLException;
        abstract Map<Long, Product> findProducts(Set<Long> ids) throws SQLException;
        abstract List<Product> findPage(Page page) throws SQLException;
        abstract void rename(Connection connection, long id, String name) throws SQLException;
      %s
      }
      """;

  @Test
  void examplesCompile(@TempDir Path folder) throws IOException {
    List<String> methods =
        EXAMPLE
            .matcher(Files.readString(Path.of("../../docs/client.md")))
            .results()
            .map(
                found ->
                    "void at%d() throws SQLException {%n%s}"
                        .formatted(found.start(), found.group(1)))
            .toList();
    Path source =
        Files.writeString(
            folder.resolve("Application.java"), APPLICATION.formatted(String.join("\n", methods)));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();

    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                errors,
                "-encoding",
                "UTF-8",
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString());

    assertThat(methods).isNotEmpty();
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }
}
