package dev.unstale.relay.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A short, seeded run of Jazzer. The property {@code fuzz.runs} makes it longer. */
class UrlFuzzIT {
  private static final List<String> SEEDS =
      List.of(
          "u:p%40@[::1]:1/0?db=1",
          "@a:1,b/m/2?sentinel_password=x", "@h/d?sslmode=require&connect_timeout=1");

  @Test
  void noInputCrashesAParserOrIsQuotedBack(@TempDir Path corpus) throws IOException {
    for (String seed : SEEDS) {
      Files.writeString(Files.createTempFile(corpus, "", ""), seed);
    }
    int runs = Integer.getInteger("fuzz.runs", 5000);
    ProcessBuilder jazzer =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + UrlFuzzTarget.class.getName(),
            "--instrumentation_includes=dev.unstale.**",
            "--custom_hook_includes=dev.unstale.**",
            "-seed=1",
            "-runs=" + runs,
            "-max_len=200",
            corpus.toString());
    CommandResult result = CommandResult.of(jazzer.directory(corpus.toFile()));
    assertThat(result.exitCode()).as(result.stderr()).isZero();
    assertThat(result.stderr()).contains("Done " + runs + " runs");
  }
}
