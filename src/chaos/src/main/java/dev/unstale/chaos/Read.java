package dev.unstale.chaos;

/** One answer from a cache. All processes are on one machine, so their clocks agree. */
record Read(Item item, Value value, long startMillis, boolean isLast) {
  static Read parse(String line) {
    String[] fields = line.split(" ");
    return new Read(
        new Item(Integer.parseInt(fields[0])),
        new Value(Long.parseLong(fields[1]), Long.parseLong(fields[2])),
        Long.parseLong(fields[3]),
        Boolean.parseBoolean(fields[4]));
  }

  String line() {
    return item.id()
        + " "
        + value.version()
        + " "
        + value.loadMillis()
        + " "
        + startMillis
        + " "
        + isLast;
  }
}
