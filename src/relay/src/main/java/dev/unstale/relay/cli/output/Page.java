package dev.unstale.relay.cli.output;

import java.util.List;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Help.Ansi.Style;

/** A report for people. All text goes in through {@link Text#safe}, so only this class styles. */
public final class Page {

  /** How a line stands out on a terminal. Its words must say the same without the colour. */
  public enum Tone {
    GOOD(Style.fg_green),
    WARNING(Style.fg_yellow),
    BAD(Style.fg_red);

    private final Style style;

    Tone(Style style) {
      this.style = style;
    }
  }

  private final StringBuilder text = new StringBuilder();
  private final Ansi ansi;
  private boolean gapWanted;

  Page(Ansi ansi) {
    this.ansi = ansi;
  }

  /** Adds a line. */
  public Page line(String line) {
    return add(Text.safe(line));
  }

  /** Adds a line that starts with a coloured label. */
  public Page line(Tone tone, String label, String rest) {
    return add((styled(tone.style, Text.safe(label)) + " " + Text.safe(rest)).stripTrailing());
  }

  /** Starts a section. */
  public Page heading(String heading) {
    return gap().add(styled(Style.bold, Text.safe(heading)));
  }

  /** Adds an indented table. */
  public Page table(Table table) {
    List<String> lines = table.lines();
    for (int i = 0; i < lines.size(); i++) {
      add(
          "  "
              + (i == 0 && table.hasHeadings() ? styled(Style.faint, lines.get(i)) : lines.get(i)));
    }
    return this;
  }

  /** Leaves an empty line, if there is text both before and after it. */
  public Page gap() {
    gapWanted = !text.isEmpty();
    return this;
  }

  String text() {
    return text.toString();
  }

  private Page add(String line) {
    text.append(gapWanted ? System.lineSeparator() : "")
        .append(line)
        .append(System.lineSeparator());
    gapWanted = false;
    return this;
  }

  private String styled(Style style, String safeText) {
    return ansi.enabled() ? style.on() + safeText + Style.reset.on() : safeText;
  }
}
