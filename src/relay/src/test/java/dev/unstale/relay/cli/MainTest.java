package dev.unstale.relay.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.unstale.relay.config.Setting;
import dev.unstale.relay.config.Settings;
import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.Ports;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

class MainTest {
  @Test
  void everyCommandHasHelpWithAnExampleAndEverySetting() {
    commands(Main.commandLine(Map.of()))
        .forEach(
            command -> {
              String[] words =
                  (command.getCommandSpec().qualifiedName() + " --help").split(" ", -1);
              CommandResult help = run(Arrays.copyOfRange(words, 1, words.length));
              assertThat(help.exitCode()).isZero();
              assertThat(help.stdout())
                  .containsPattern("Examples?:\\R.*" + command.getCommandSpec().qualifiedName());
              assertThat(Setting.values())
                  .allSatisfy(each -> assertThat(help.stdout()).contains("--" + each.key()));
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      migrate                                          | database-url is not set
      migrat                                           | Did you mean migrate?
      migrate --databse-url=postgres://u:secret@h/db   | Did you mean --database-url?
      migrate postgres://u:secret@h/db                 | Unexpected argument
      migrate --after postgres://u:secret@h/db         | --after
      migrate --target --redis-password=secret         | --target
      migrate --after 1                                | needs --sql
      --retention 5 migrate                            | --retention: write a time
      migrate --retention 5                            | --retention: write a time
      migrate --database-url postgres://u:secret@h:0/d | --database-url: a port
      migrate --config missing.yaml                    | no such file
      migrate @pom.xml                                 | Unexpected argument @pom.xml
      """)
  void wrongUsageIsOneLineAndStatusTwo(String line, String message) {
    CommandResult result = run(line.split(" ", -1));
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.stdout()).isEmpty();
    assertThat(result.stderr()).hasLineCount(1).contains(message).doesNotContain("secret");
  }

  @Test
  void anArgumentThatTheLocaleMangledIsRefused() {
    String mangled = new String("café:".getBytes(UTF_8), US_ASCII);
    CommandResult result = run("migrate", "--sql", "--key-prefix", mangled);
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.stderr()).contains("LC_ALL=C.UTF-8");
  }

  @Test
  void aFailureIsOneLineAndStatusOne() {
    CommandResult result =
        run("migrate", "--database-url=postgres://u:secret@127.0.0.1:" + Ports.free() + "/db");
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.stderr()).hasLineCount(1).contains("Cannot reach").doesNotContain("secret");
  }

  @Test
  void aScriptThatCannotBeWrittenIsAFailure() {
    PrintWriter closed = new PrintWriter(new StringWriter());
    closed.close();

    assertThat(Main.execute(Map.of(), closed, closed, "migrate", "--sql")).isEqualTo(1);
  }

  @Test
  void theCompletionScriptCompletes(@TempDir Path folder) throws IOException {
    Path script = Files.writeString(folder.resolve("completion"), run("completion").stdout());
    String complete =
        "source $0; COMP_WORDS=(unstale migrate --sq); COMP_LINE=${COMP_WORDS[*]}; COMP_CWORD=2;"
            + " _complete_unstale; echo $COMPREPLY";
    assertThat(
            CommandResult.of(new ProcessBuilder("bash", "-c", complete, script.toString()))
                .stdout())
        .isEqualTo("--sql\n");
  }

  @Test
  void aLoggedKeyCannotForgeALineOrMoveTheCursor() {
    String key = "é\nINFO forged\033[2J";
    assertThat(logged("plain", key))
        .hasLineCount(1)
        .contains("WARN  key é\\nINFO forged\\u001b[2J");
    String json = logged("json", key);
    assertThat(json).hasLineCount(1);
    assertThat(JsonParser.parseString(json).getAsJsonObject().get("formattedMessage").getAsString())
        .isEqualTo("key " + key);
  }

  private static String logged(String format, String key) {
    PrintStream original = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      Logging.configure(Settings.load(Map.of("log-format", format), Map.of()));
      LoggerFactory.getLogger(MainTest.class).debug("below the level");
      LoggerFactory.getLogger(MainTest.class).warn("key {}", key);
      return log.toString(UTF_8);
    } finally {
      System.setErr(original);
    }
  }

  private static Stream<CommandLine> commands(CommandLine parent) {
    return Stream.concat(
        Stream.of(parent), parent.getSubcommands().values().stream().flatMap(MainTest::commands));
  }

  private static CommandResult run(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.execute(Map.of(), new PrintWriter(out), new PrintWriter(err), args);
    return new CommandResult(status, out.toString(), err.toString());
  }
}
