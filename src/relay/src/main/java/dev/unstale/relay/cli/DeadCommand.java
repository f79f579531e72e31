package dev.unstale.relay.cli;

import picocli.CommandLine.Command;

@Command(
    name = "dead",
    description = "Look into the evictions that the relay gave up on, and retry or discard them.",
    footer = {
      "",
      "These need only PostgreSQL.",
      "",
      "Examples:",
      "  unstale dead list",
      "  unstale dead retry --error NOPERM"
    },
    subcommands = {
      DeadListCommand.class,
      DeadShowCommand.class,
      DeadActionCommand.Retry.class,
      DeadActionCommand.Discard.class
    })
final class DeadCommand {}
