package dev.unstale.relay.cli;

import dev.unstale.protocol.BloomFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "bloom",
    description = "Build or drop a Bloom filter.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {"", "Example:", "  unstale bloom rebuild products --query 'SELECT id FROM products'"},
    subcommands = {BloomRebuildCommand.class, BloomDropCommand.class})
final class BloomCommand {

  /** Refuses a name that no filter can have. */
  static final class Name implements ITypeConverter<String> {
    @Override
    public String convert(String name) {
      try {
        return BloomFormat.checkName(name);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    }
  }
}
