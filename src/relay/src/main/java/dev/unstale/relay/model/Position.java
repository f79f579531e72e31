package dev.unstale.relay.model;

import java.util.Arrays;
import java.util.StringJoiner;

/** A PostgreSQL snapshot: the set of transactions that had finished at some moment. */
public final class Position {
  private final long xmin;
  private final long xmax;
  private final long[] running;
  private final String text;

  private Position(long xmin, long xmax, long[] running, String text) {
    this.xmin = xmin;
    this.xmax = xmax;
    this.running = running;
    this.text = text;
  }

  /** Reads the text of a {@code pg_snapshot}, such as {@code 10:20:10,14}. */
  public static Position parse(String text) {
    String[] parts = text.split(":", -1);
    if (parts.length != 3) {
      throw new IllegalArgumentException("Not a snapshot: " + text);
    }
    String[] listed = parts[2].isEmpty() ? new String[0] : parts[2].split(",", -1);
    long[] running = new long[listed.length];
    Arrays.setAll(running, i -> Long.parseLong(listed[i]));
    return new Position(Long.parseLong(parts[0]), Long.parseLong(parts[1]), running, text);
  }

  /** All transactions below {@code xmax} have finished, but for these, in ascending order. */
  public static Position of(long xmax, long... running) {
    long xmin = running.length == 0 ? xmax : running[0];
    StringJoiner text = new StringJoiner(",", xmin + ":" + xmax + ":", "");
    Arrays.stream(running).forEach(txid -> text.add(Long.toString(txid)));
    return new Position(xmin, xmax, running.clone(), text.toString());
  }

  /** The earlier of two positions in one log. */
  public static Position older(Position a, Position b) {
    return b.isBefore(a) ? b : a;
  }

  /** Whether that transaction had finished. */
  public boolean sees(long txid) {
    return txid < xmin || (txid < xmax && Arrays.binarySearch(running, txid) < 0);
  }

  /** While {@code xmax} stands still, the list of running transactions can only shrink. */
  public boolean isBefore(Position other) {
    return xmax != other.xmax ? xmax < other.xmax : running.length > other.running.length;
  }

  /** Every transaction below this one had finished. */
  public long xmin() {
    return xmin;
  }

  long xmax() {
    return xmax;
  }

  long[] running() {
    return running;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Position position && text.equals(position.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
