package dev.unstale.relay.cli.output;

import java.io.PrintWriter;
import java.util.function.Consumer;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The mixin of every command that reports. It adds {@code --json}. */
@SuppressWarnings("NullAway.Init") // Picocli injects the fields.
public final class Output {

  private static final String CLEAR_SCREEN = "\033[H\033[J";

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", description = "Print the result as one line of JSON.")
  private boolean json;

  /** Prints the record as JSON if that was asked for, and otherwise the page. */
  public void print(Object report, Consumer<Page> forPeople) {
    write("", report, forPeople);
  }

  /**
   * Prints a report in place of the one before, or after it if this is no terminal.
   *
   * @return whether anyone still reads the output
   */
  public boolean refresh(Object report, Consumer<Page> forPeople) {
    return write(ansi().enabled() ? CLEAR_SCREEN : System.lineSeparator(), report, forPeople);
  }

  /** Shows progress on standard error, towards a total or {@link Progress#UNKNOWN}. */
  public Progress progress(String label, long total) {
    return new Progress(
        command.commandLine().getErr(), ansi().enabled(), System::nanoTime, label, total);
  }

  private boolean write(String beforePage, Object report, Consumer<Page> forPeople) {
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      out.println(Json.of(report));
    } else {
      Page page = new Page(ansi());
      forPeople.accept(page);
      out.print(beforePage + page.text());
    }
    return !out.checkError();
  }

  private Ansi ansi() {
    return command.commandLine().getColorScheme().ansi();
  }
}
