package dev.unstale.relay.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.unstale.protocol.Credentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final Path ROOT = Path.of("../..");

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"\"shop:\"", "“shop:”", "${PREFIX}", "shop:*", "a\rb"})
  void aPrefixThatWasNotMeantLiterallyIsRefused(String prefix) {
    for (String setting : List.of("key-prefix", "allowed-prefixes")) {
      assertThatThrownBy(() -> Settings.load(Map.of(setting, prefix), Map.of()))
          .hasMessageStartingWith("--" + setting + ": a prefix is literal");
    }
  }

  @Test
  void aUrlKeepsItsPasswordAgainstOneFromAWeakerSource() {
    Map<String, String> relays = Map.of("UNSTALE_DATABASE_PASSWORD", "relay's");

    assertThat(
            Settings.load(Map.of("database-url", "postgres://owner:own@h/d"), relays)
                .database()
                .properties())
        .containsEntry("password", "own");
    assertThat(
            Settings.load(Map.of("database-url", "postgres://relay@h/d"), relays)
                .database()
                .properties())
        .containsEntry("password", "relay's");
  }

  @Test
  void aFlagBeatsTheEnvironmentWhichBeatsTheFile() throws IOException {
    Settings settings =
        Settings.load(
            Map.of("target", "flag"),
            Map.of(
                "UNSTALE_CONFIG",
                    file("target: file\nmax-attempts: 1\nretention: PT5M\nhttp-port: 1"),
                "UNSTALE_TARGET", "environment",
                "UNSTALE_MAX_ATTEMPTS", "2",
                "UNSTALE_HTTP_PORT", ""));
    assertThat(settings.target()).isEqualTo("flag");
    assertThat(settings.maxAttempts()).isEqualTo(2);
    assertThat(settings.retention()).hasMinutes(5);
    assertThat(settings.httpPort()).isEqualTo(1);
    assertThat(settings.againDelay()).hasSeconds(2);
  }

  @Test
  void readsYamlAsPeopleSaveIt() throws IOException {
    String text =
        """
        ---
        # Größe
        key-prefix: "café:$HOME:"  # 缓存
        allowed-prefixes:
          - "a,b:"
          - c
        redis-url: redis://h
        redis-password: 0123
        database-url: ~
        """
            .replace("\n", "\r\n");
    Settings settings = yaml((char) 0xFEFF + text);
    assertThat(settings.keyPrefix()).isEqualTo("café:$HOME:");
    assertThat(settings.allowedPrefixes()).containsExactly("a,b:", "c");
    assertThat(settings.redis().credentials().password()).isEqualTo("0123");
    assertThatThrownBy(settings::database)
        .hasMessageContainingAll("--database-url", "UNSTALE_DATABASE_URL");

    Path wide = Files.writeString(folder.resolve("wide.yaml"), text, UTF_16);
    assertThat(Settings.load(Map.of("config", wide.toString()), Map.of())).isEqualTo(settings);
    assertThat(yaml("# nothing yet")).isEqualTo(Settings.load(Map.of(), Map.of()));
  }

  @Test
  void readsEachSecretFromAFileAndPrintsNone() throws IOException {
    Settings settings =
        Settings.load(
            Map.of(),
            Map.of(
                "UNSTALE_DATABASE_URL_FILE", file("postgres://u:old@h/db\n"),
                "UNSTALE_DATABASE_PASSWORD_FILE", file("secret %1\r\n"),
                "UNSTALE_REDIS_URL_FILE", file("redis://u:@h\n"),
                "UNSTALE_REDIS_PASSWORD_FILE", file("secret 2")));
    assertThat(settings.database().properties()).containsEntry("password", "secret %1");
    assertThat(settings.redis().credentials()).isEqualTo(new Credentials("u", "secret 2"));
    assertThat(settings.toString()).doesNotContain("secret");
  }

  @Test
  void ignoresWhatKubernetesInjectsButNoMisspelling() {
    Map<String, String> injected =
        Map.of(
            "UNSTALE_PORT", "tcp://10.0.0.1:8080",
            "UNSTALE_PORT_8080_TCP_ADDR", "10.0.0.1",
            "UNSTALE_SERVICE_HOST", "10.0.0.1",
            "UNSTALE_SERVICE_PORT_HTTP", "8080",
            "UNSTALE_REDIS_SERVICE_HOST", "10.0.0.2",
            "UNSTALE_HTTP_PORT", "tcp://10.0.0.3:80");
    assertThat(Settings.load(Map.of(), injected)).isEqualTo(Settings.load(Map.of(), Map.of()));
    assertThatThrownBy(() -> Settings.load(Map.of(), Map.of("UNSTALE_REDIS_URI", "x")))
        .hasMessage("Unknown setting UNSTALE_REDIS_URI. Did you mean UNSTALE_REDIS_URL?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      retension: 5m                        | line 1: Unknown setting retension. Did you mean retention?
      target: a;target: b                  | line 2: target is set twice
      target: a;redis-password: @secret    | line 2: not valid YAML
      redis-password: *secret              | not valid YAML
      redis-password: !secret              | put quotes
      redis-password: &secret              | put quotes
      redis-password=secret                | name: value
      allowed-prefixes: [a:, b:]           | put quotes
      allowed-prefixes: a,                 | would allow every key
      allowed-prefixes: []                 | would allow every key
      target: [a]                          | single value
      target: fence                        | not tag or fence
      target: a:b                          | letters
      key-prefix: uns                      | own keys
      key-prefix: "unstale:x"              | own keys
      retention: 15                        | line 1, retention: write a time with its unit
      retention: 0                         | at least 1s
      max-attempts: 0                      | from 1 to 1000
      http-port: 65536                     | from 0 to 65535
      http-address: localhost:80           | without a port
      log-format: xml                      | plain, json
      redis-url-file: redis://:secret@h    | no such file
      redis-url: a;redis-url-file: b       | keep one
      redis-ca-file: pom.xml               | no PEM certificate
      redis-url: redis://h;redis-ca-file: x | rediss
      """)
  void namesTheLineAndTheFix(String lines, String message) {
    assertThatThrownBy(() -> yaml(lines.replace(';', '\n')))
        .isInstanceOf(BadSetting.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }

  @Test
  void refusesAFileThatIsTooLargeOrTooDeep() {
    assertThatThrownBy(() -> yaml("target: a\n".repeat(50_000))).hasMessageContaining("256 KB");
    assertThatThrownBy(() -> yaml("- ".repeat(100_000))).isInstanceOf(BadSetting.class);
  }

  @Test
  void theManualListsEverySettingAsTheTableHasIt() throws IOException {
    List<String> rows =
        Arrays.stream(Setting.values())
            .map(
                each ->
                    "| `%s` | %s | %s |"
                        .formatted(
                            each.key(),
                            each.defaultValue().isEmpty()
                                ? "none"
                                : "`" + each.defaultValue() + "`",
                            each.description()))
            .toList();
    String section = Files.readString(ROOT.resolve("docs/settings.md")).split("\n## ", -1)[1];
    assertThat(section.lines().filter(line -> line.startsWith("| `")))
        .containsExactlyElementsOf(rows);
  }

  @Test
  void theExampleFileNamesEverySettingAndIsValid() throws IOException {
    String example = Files.readString(ROOT.resolve("config/unstale.example.yaml"));
    assertThat(Setting.values())
        .allSatisfy(
            each -> assertThat(example).containsAnyOf(each.key() + ":", each.fileKey() + ":"));
    assertThat(yaml(example))
        .usingRecursiveComparison()
        .ignoringFields("databaseIfSet", "redisIfSet")
        .isEqualTo(Settings.load(Map.of(), Map.of()));
  }

  private Settings yaml(String text) throws IOException {
    return Settings.load(Map.of("config", file(text)), Map.of());
  }

  private String file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "", ""), text).toString();
  }
}
