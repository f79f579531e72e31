package dev.unstale.relay.cli;

import dev.unstale.relay.config.Setting;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.ISetter;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ScopeType;

/** A flag for each setting, which is taken before or after any subcommand. */
final class SettingFlags {
  /** Lists the settings after a command's own options. */
  private static final int HELP_ORDER = 1000;

  private final Map<String, String> given = new HashMap<>();

  void addTo(CommandSpec root) {
    add(root, flag(Setting.CONFIG, "FILE").description("A YAML file of the settings below."));
    for (Setting setting : Setting.values()) {
      String fallback = setting.defaultValue();
      String help =
          setting.description()
              + (fallback.isEmpty() ? "" : " Default: " + fallback + ".")
              + (setting.secret() ? " Or: --" + setting.fileKey() + "." : "");
      add(root, flag(setting.key(), setting.label()).description(help));
      if (setting.secret()) {
        add(root, flag(setting.fileKey(), "FILE").hidden(true));
      }
    }
  }

  Map<String, String> given() {
    return Map.copyOf(given);
  }

  private static void add(CommandSpec root, OptionSpec.Builder flag) {
    root.addOption(flag.order(HELP_ORDER + root.options().size()).build());
  }

  private OptionSpec.Builder flag(String key, String label) {
    return OptionSpec.builder("--" + key)
        .type(String.class)
        .paramLabel(label)
        .scopeType(ScopeType.INHERIT)
        .setter(
            new ISetter() {
              @Override
              public <T> @Nullable T set(@Nullable T value) {
                if (value != null) {
                  given.put(key, value.toString());
                }
                return null;
              }
            });
  }
}
