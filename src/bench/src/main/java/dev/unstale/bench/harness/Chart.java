package dev.unstale.bench.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** An SVG of horizontal bars, in panels one below the other. */
public final class Chart {
  /** A bar as long as the median, with a line across the range of the runs. */
  public record Bar(String label, Samples samples, boolean highlighted) {}

  private static final int WIDTH = 760;
  private static final int LEFT = 240;
  private static final int LONGEST_BAR = 420;
  private static final int ROW = 24;

  /** Bars that are this many times the highlighted one are cut, or the short ones would vanish. */
  private static final int CUT_AT = 12;

  private final StringBuilder shapes = new StringBuilder();
  private int top;

  /** Adds a panel with a linear scale of its own. */
  public void panel(String title, List<Bar> bars) {
    top += ROW / 2;
    text(12, "font-weight='bold'", title);
    top += ROW;
    double ours =
        bars.stream()
            .filter(Bar::highlighted)
            .mapToDouble(bar -> bar.samples().median())
            .max()
            .orElseThrow();
    double longest =
        bars.stream()
            .filter(bar -> bar.samples().median() <= CUT_AT * ours)
            .mapToDouble(bar -> bar.samples().percentile(100))
            .max()
            .orElseThrow();
    bars.forEach(bar -> draw(bar, LONGEST_BAR / longest));
  }

  /** Writes the file, and any folder that it needs. */
  public void write(Path file) throws IOException {
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.writeString(
        file,
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13' fill='#1f2328'>
        <rect width='100%%' height='100%%' fill='#fff'/>
        %s</svg>
        """
            .formatted(WIDTH, top + ROW / 2, shapes));
  }

  private void draw(Bar bar, double pixelsPerUnit) {
    Samples samples = bar.samples();
    double length = samples.median() * pixelsPerUnit;
    String colour = bar.highlighted() ? "#0969da" : "#afb8c1";
    text(LEFT - 8, "text-anchor='end'", bar.label());
    if (length > LONGEST_BAR + 1) {
      shape(
          "<path d='M%d %dh%dl12 8l-12 8h-%3$dz' fill='%s'/>", LEFT, top + 4, LONGEST_BAR, colour);
      text(LEFT + LONGEST_BAR + 18, "", Report.number(samples.median()) + " (cut)");
    } else {
      double least = LEFT + samples.percentile(0) * pixelsPerUnit;
      double most = LEFT + samples.percentile(100) * pixelsPerUnit;
      shape(
          "<rect x='%d' y='%d' width='%.1f' height='16' fill='%s'/>",
          LEFT, top + 4, length, colour);
      shape("<path d='M%.1f %dH%.1f' stroke='#1f2328'/>", least, top + 12, most);
      text((int) most + 6, "", Report.number(samples.median()));
    }
    top += ROW;
  }

  private void text(int x, String attributes, String text) {
    shape(
        "<text x='%d' y='%d' %s>%s</text>",
        x, top + 17, attributes, text.replace("&", "&amp;").replace("<", "&lt;"));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void shape(String format, Object... args) {
    shapes.append(String.format(Locale.ROOT, format, args)).append('\n');
  }
}
