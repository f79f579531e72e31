package dev.unstale.relay.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import dev.unstale.relay.cli.output.Text;
import dev.unstale.relay.config.Settings;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.slf4j.LoggerFactory;

/** Sends the log to standard error, so that standard output holds only a command's result. */
final class Logging {
  /** Held here, since java.util.logging forgets the level of a logger that nothing refers to. */
  private static final java.util.logging.Logger DRIVER =
      java.util.logging.Logger.getLogger("org.postgresql");

  private Logging() {}

  static synchronized void configure(Settings settings) {
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();
    Encoder<ILoggingEvent> encoder = settings.jsonLogs() ? json() : plain();
    encoder.setContext(context);
    encoder.start();
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(context);
    console.setTarget("System.err");
    console.setEncoder(encoder);
    console.start();
    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.addAppender(console);
    root.setLevel(Level.toLevel(settings.logLevel()));
    // The libraries throw what matters, and the relay reports it once, not at every retry.
    context.getLogger("com.zaxxer.hikari").setLevel(Level.OFF);
    context.getLogger("org.flywaydb").setLevel(Level.OFF);
    DRIVER.setLevel(java.util.logging.Level.OFF);
  }

  private static Encoder<ILoggingEvent> json() {
    JsonEncoder encoder = new JsonEncoder();
    encoder.setWithFormattedMessage(true);
    encoder.setWithMessage(false);
    encoder.setWithArguments(false);
    encoder.setWithContext(false);
    encoder.setWithMDC(false);
    encoder.setWithNanoseconds(false);
    encoder.setWithSequenceNumber(false);
    return encoder;
  }

  private static Encoder<ILoggingEvent> plain() {
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setCharset(UTF_8);
    encoder.setLayout(new PlainLayout());
    return encoder;
  }

  /** One line per event. Only the lines of a stack trace start with white space. */
  private static final class PlainLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME =
        DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    @Override
    public String doLayout(ILoggingEvent event) {
      String message = Text.safe(String.valueOf(event.getFormattedMessage()));
      StringBuilder text = new StringBuilder(TIME.format(event.getInstant()));
      text.append(String.format(" %-5s %s%n", event.getLevel(), message));
      ThrowableProxyUtil.asString(event.getThrowableProxy())
          .lines()
          .forEach(line -> text.append(String.format("    %s%n", Text.safe(line.strip()))));
      return text.toString();
    }
  }
}
