package dev.unstale.relay.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Reads settings from YAML as text, so that a password such as 0123 or 1e5 stays as written. */
final class YamlFile {
  private static final int MAX_CHARS = 256 * 1024;
  private static final String QUOTE_HINT =
      "put quotes around a value that ends in a colon or starts with punctuation";

  private final Path file;

  YamlFile(Path file) {
    this.file = file;
  }

  Map<String, Given> read() {
    Map<String, Given> values = new HashMap<>();
    for (NodeTuple entry : compose().map(this::entries).orElse(List.of())) {
      String key = scalar(entry.getKeyNode());
      String line = at(entry.getKeyNode().getStartMark());
      if (!Setting.allKeys().contains(key)) {
        throw Sources.unknown(line + ": ", key, Setting.allKeys());
      }
      if (values.put(key, given(key, line + ", " + key, entry.getValueNode())) != null) {
        throw new BadSetting(line + ": " + key + " is set twice");
      }
    }
    return values;
  }

  private Optional<Node> compose() {
    LoadSettings limits =
        LoadSettings.builder().setSchema(new CoreSchema()).setCodePointLimit(MAX_CHARS).build();
    try (InputStream in = Files.newInputStream(file)) {
      return new Compose(limits).composeInputStream(in);
    } catch (IOException e) {
      throw new BadSetting("Cannot read " + file + ": " + Sources.cause(e));
    } catch (MarkedYamlEngineException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw new BadSetting(
          at(e.getProblemMark()) + ": not valid YAML. Indent with spaces, and " + QUOTE_HINT);
    } catch (YamlEngineException | StackOverflowError e) {
      throw new BadSetting(file + " is not a YAML file in UTF-8 or UTF-16 of at most 256 KB");
    }
  }

  private List<NodeTuple> entries(Node root) {
    if (root instanceof MappingNode mapping) {
      return mapping.getValue();
    }
    if (root.getTag().equals(Tag.NULL)) {
      return List.of();
    }
    throw new BadSetting(at(root.getStartMark()) + ": expected lines of the form name: value");
  }

  private Given given(String key, String origin, Node value) {
    if (value instanceof SequenceNode list && key.equals(Setting.ALLOWED_PREFIXES.key())) {
      if (list.getValue().isEmpty()) {
        throw new BadSetting(origin + ": an empty list would allow every key; remove the setting");
      }
      return new Given(origin, "", list.getValue().stream().map(this::scalar).toList());
    }
    return new Given(origin, scalar(value));
  }

  private String scalar(Node node) {
    // Unquoted, !abc and &abc are empty values that have a tag or an anchor.
    if (node instanceof ScalarNode scalar
        && scalar.getTag().getValue().startsWith(Tag.PREFIX)
        && (scalar.getAnchor().isEmpty() || !scalar.getValue().isEmpty())) {
      return node.getTag().equals(Tag.NULL) ? "" : scalar.getValue();
    }
    throw new BadSetting(at(node.getStartMark()) + ": expected a single value; " + QUOTE_HINT);
  }

  private String at(Optional<Mark> mark) {
    return file + mark.map(place -> " line " + (place.getLine() + 1)).orElse("");
  }
}
