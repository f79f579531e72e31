package dev.unstale.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Markdown on standard output, progress on standard error. */
public final class Report {
  private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

  private Report() {}

  /** Starts a section. */
  public static void heading(String title) {
    paragraph("### " + title);
  }

  /** Prints a block of Markdown and the blank line after it. */
  public static void paragraph(String markdown) {
    OUT.println(markdown.stripTrailing() + "\n");
  }

  /** Tells whoever is watching, outside the report. */
  @SuppressWarnings("AnnotateFormatMethod")
  public static void progress(String format, Object... args) {
    System.err.println(String.format(Locale.ROOT, format, args));
  }

  /** Three significant digits, which is all that a benchmark can vouch for. */
  public static String number(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    return new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  static String figures(Map<String, Double> figures) {
    return new TreeMap<>(figures)
        .entrySet().stream()
            .map(figure -> figure.getKey() + " " + number(figure.getValue()))
            .collect(Collectors.joining("; "));
  }
}
