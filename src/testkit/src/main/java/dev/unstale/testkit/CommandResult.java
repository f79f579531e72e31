package dev.unstale.testkit;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** How a program that ran to its end exited, and what it printed. */
public record CommandResult(int exitCode, String stdout, String stderr) {

  /** Runs a program with no input and waits for it. */
  public static CommandResult of(ProcessBuilder builder) {
    Path folder = Janitor.newFolder("command");
    try {
      Path out = folder.resolve("out");
      Path err = folder.resolve("err");
      Process process =
          Janitor.start(builder.redirectOutput(out.toFile()).redirectError(err.toFile()), "KILL");
      Unchecked.run(() -> process.getOutputStream().close());
      if (!Unchecked.get(() -> process.waitFor(Child.PATIENCE.toSeconds(), TimeUnit.SECONDS))) {
        process.destroyForcibly();
        throw new IllegalStateException(
            builder.command() + " did not end:\n" + Child.read(out) + Child.read(err));
      }
      return new CommandResult(process.exitValue(), Child.read(out), Child.read(err));
    } finally {
      Janitor.remove(folder);
    }
  }

  /** Returns this result if the exit status is 0, and otherwise throws with the output. */
  public CommandResult orThrow() {
    if (exitCode != 0) {
      throw new IllegalStateException("Exit status " + exitCode + ":\n" + stdout + stderr);
    }
    return this;
  }
}
