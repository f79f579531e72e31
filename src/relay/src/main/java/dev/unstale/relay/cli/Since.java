package dev.unstale.relay.cli;

import dev.unstale.relay.cli.output.Units;
import dev.unstale.relay.config.BadSetting;
import dev.unstale.relay.config.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The value of {@code --since}: an age, which counts back on the database's clock, or a time. */
@FunctionalInterface
interface Since {

  Instant from(Instant now);

  /** A time in the future would match nothing, and so look like good news. */
  default Instant resolve(Instant now) {
    Instant start = from(now);
    if (start.isAfter(now)) {
      throw new BadSetting("--since is in the future: the database's time is " + Units.time(now));
    }
    return start.isBefore(Instant.EPOCH) ? Instant.EPOCH : start;
  }

  /** Reads either form. */
  final class Converter implements ITypeConverter<Since> {

    @Override
    public Since convert(String text) {
      try {
        if (text.contains(":")) {
          Instant time = OffsetDateTime.parse(text).toInstant();
          return now -> time;
        }
        Duration age = Durations.parse(text);
        return now -> now.minus(age);
      } catch (DateTimeParseException | IllegalArgumentException e) {
        throw new TypeConversionException(
            "give an age such as 10m, or a time with its zone such as 2026-03-01T09:30:00Z");
      }
    }
  }
}
