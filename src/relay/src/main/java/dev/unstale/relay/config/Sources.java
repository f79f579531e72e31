package dev.unstale.relay.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Finds each setting's text: in flags, else the environment, else YAML, else its default. */
final class Sources {
  private static final int MAX_SECRET_BYTES = 16 * 1024;

  /** Kubernetes injects these for every Service whose name starts with "unstale". */
  private static final Pattern SERVICE_LINK =
      Pattern.compile("UNSTALE_(\\w+_)?(SERVICE_\\w+|PORT_\\d+_(TCP|UDP|SCTP)\\w*)|UNSTALE_PORT");

  private static final Pattern SERVICE_ADDRESS = Pattern.compile("(tcp|udp|sctp)://.*");

  private final List<Map<String, Given>> layers;

  Sources(Map<String, String> flags, Map<String, String> environment) {
    Map<String, Given> fromFlags = new HashMap<>();
    flags.forEach((key, text) -> fromFlags.put(key, new Given("--" + key, text)));
    Map<String, Given> fromEnvironment = readEnvironment(environment);
    Given config = fromFlags.getOrDefault(Setting.CONFIG, fromEnvironment.get(Setting.CONFIG));
    Map<String, Given> fromFile =
        config == null ? Map.of() : new YamlFile(Path.of(config.text())).read();
    this.layers = List.of(fromFlags, fromEnvironment, fromFile);
  }

  Given get(Setting setting) {
    for (Map<String, Given> layer : layers) {
      Given direct = layer.get(setting.key());
      Given file = layer.get(setting.fileKey());
      if (file != null && !file.text().isEmpty()) {
        if (direct != null && !direct.text().isEmpty()) {
          throw file.refuse(direct.origin() + " is set too; keep one of them");
        }
        return readSecret(file);
      }
      if (direct != null) {
        return direct;
      }
    }
    return new Given(setting.key(), setting.defaultValue());
  }

  /** Whether the first setting comes from a source that beats that of the second. */
  boolean outranks(Setting first, Setting second) {
    return rank(first) < rank(second);
  }

  private long rank(Setting setting) {
    return layers.stream()
        .takeWhile(
            layer -> !layer.containsKey(setting.key()) && !layer.containsKey(setting.fileKey()))
        .count();
  }

  /** Quotes only the part that looks like a name, since the rest may be a misplaced secret. */
  static BadSetting unknown(String where, String typed, Collection<String> known) {
    String name = typed.split("[:=\\s]", 2)[0];
    return new BadSetting(
        "%sUnknown setting %s. Did you mean %s?"
            .formatted(where, name, Spelling.nearest(name, known)));
  }

  static String cause(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file";
    }
    return e instanceof AccessDeniedException
        ? "permission denied"
        : String.valueOf(e.getMessage());
  }

  private static Map<String, Given> readEnvironment(Map<String, String> environment) {
    Map<String, String> keys = new TreeMap<>();
    Setting.allKeys().forEach(key -> keys.put(Setting.environmentName(key), key));
    keys.put(Setting.environmentName(Setting.CONFIG), Setting.CONFIG);
    Map<String, Given> values = new HashMap<>();
    environment.forEach(
        (name, text) -> {
          if (!name.startsWith(Setting.ENVIRONMENT_PREFIX) || isServiceLink(name, text)) {
            return;
          }
          String key = keys.get(name);
          if (key == null) {
            throw unknown("", name, keys.keySet());
          }
          BadSetting.requireDecoded(name, text);
          // Compose passes a variable that is not set as an empty one.
          if (!text.isEmpty()) {
            values.put(key, new Given(name, text));
          }
        });
    return values;
  }

  private static boolean isServiceLink(String name, String text) {
    return SERVICE_LINK.matcher(name).matches()
        || (name.endsWith("_PORT") && SERVICE_ADDRESS.matcher(text).matches());
  }

  /** The path is never quoted, in case the secret itself was given in its place. */
  private static Given readSecret(Given path) {
    try (InputStream in = Files.newInputStream(Path.of(path.text()))) {
      byte[] bytes = in.readNBytes(MAX_SECRET_BYTES + 1);
      String secret = new String(bytes, UTF_8).replaceAll("\\A\\uFEFF|[\\r\\n]\\s*\\z", "");
      if (secret.isEmpty() || bytes.length > MAX_SECRET_BYTES) {
        throw path.refuse("the file must hold between 1 byte and 16 KB");
      }
      return new Given(path.origin(), secret);
    } catch (IOException e) {
      throw path.refuse("cannot read the file: " + cause(e));
    }
  }
}
