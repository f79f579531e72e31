package dev.unstale.relay.cli;

/** A command could not do what was asked. Its message is shown as is, with exit status 1. */
final class CommandFailure extends RuntimeException {

  private static final long serialVersionUID = 1L;

  CommandFailure(String message) {
    super(message);
  }
}
