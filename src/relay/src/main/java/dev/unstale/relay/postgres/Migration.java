package dev.unstale.relay.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** One of the bundled files of db/, known without loading Flyway. */
record Migration(int version, String description, String fileName) {
  static final String LOCATION = "dev/unstale/db";

  private static final Pattern FILE = Pattern.compile(LOCATION + "/(V(\\d+)__(\\w+)\\.sql)");

  /** Lists the migrations, oldest first. */
  static List<Migration> bundled() {
    try (Stream<String> paths = resourcePaths()) {
      return paths
          .map(FILE::matcher)
          .filter(Matcher::matches)
          .map(
              m ->
                  new Migration(
                      Integer.parseInt(m.group(2)), m.group(3).replace('_', ' '), m.group(1)))
          .sorted(Comparator.comparingInt(Migration::version))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String sql() {
    try (InputStream in = resource(LOCATION + "/" + fileName).openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Computes Flyway's checksum: a CRC of the lines without their endings. */
  int checksum() {
    CRC32 crc = new CRC32();
    sql().lines().forEach(line -> crc.update(line.getBytes(UTF_8)));
    return (int) crc.getValue();
  }

  @SuppressWarnings("StreamResourceLeak") // the caller closes it
  private static Stream<String> resourcePaths() throws IOException {
    URL folder = resource(LOCATION);
    if (folder.openConnection() instanceof JarURLConnection jar) {
      return jar.getJarFile().stream().map(JarEntry::getName);
    }
    return Files.list(Path.of(URI.create(folder.toString())))
        .map(file -> LOCATION + "/" + file.getFileName());
  }

  private static URL resource(String path) {
    return Objects.requireNonNull(Migration.class.getResource("/" + path), path);
  }
}
