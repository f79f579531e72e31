package dev.unstale.bench.relay;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What the relay is started with besides its defaults: nothing, unless someone is profiling. */
final class RelayOptions {
  @Option(names = "--jvm", description = "An option for the relay's JVM, such as a JFR recording.")
  private List<String> jvm = new ArrayList<>();

  @Option(names = "--flag", description = "A flag for unstale run.")
  private List<String> flags = new ArrayList<>();

  List<String> jvm() {
    return jvm;
  }

  List<String> flags() {
    return flags;
  }

  RelayOptions withJvm(String option) {
    RelayOptions more = copy();
    more.jvm.add(option);
    return more;
  }

  RelayOptions withFlag(String flag) {
    RelayOptions more = copy();
    more.flags.add(flag);
    return more;
  }

  private RelayOptions copy() {
    RelayOptions copy = new RelayOptions();
    copy.jvm.addAll(jvm);
    copy.flags.addAll(flags);
    return copy;
  }
}
