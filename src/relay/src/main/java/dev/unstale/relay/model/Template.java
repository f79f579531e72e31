package dev.unstale.relay.model;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The form of a tracked table's keys. <code>{}</code> stands for any text without a colon, <code>
 * {*}</code> for any text at all, and a doubled brace for itself.
 */
final class Template {
  /** A placeholder, and the literal text after it. */
  private record Step(boolean spansColons, String literal) {}

  private final String literalPrefix;
  private final List<Step> steps = new ArrayList<>();

  Template(String text) {
    StringBuilder literal = new StringBuilder();
    int at = readLiteral(text, 0, literal);
    literalPrefix = literal.toString();
    while (at < text.length()) {
      boolean spansColons = text.startsWith("{*}", at);
      literal.setLength(0);
      at = readLiteral(text, at + (spansColons ? 3 : 2), literal);
      steps.add(new Step(spansColons, literal.toString()));
    }
  }

  String literalPrefix() {
    return literalPrefix;
  }

  boolean matches(String key) {
    if (!key.startsWith(literalPrefix)) {
      return false;
    }
    BitSet reached = new BitSet();
    reached.set(literalPrefix.length());
    for (int i = 0; i < steps.size() && !reached.isEmpty(); i++) {
      reached = advance(steps.get(i), key, reached);
    }
    return reached.get(key.length());
  }

  /** Where in the key a step can end. It looks at each place once, so no key is slow to match. */
  private static BitSet advance(Step step, String key, BitSet starts) {
    BitSet ends = new BitSet();
    int at = starts.nextSetBit(0);
    while (at >= 0 && at <= key.length()) {
      if (key.startsWith(step.literal, at)) {
        ends.set(at + step.literal.length());
      }
      at = !step.spansColons && key.startsWith(":", at) ? starts.nextSetBit(at + 1) : at + 1;
    }
    return ends;
  }

  /** Reads up to the next placeholder, and returns where that is. */
  private static int readLiteral(String text, int from, StringBuilder literal) {
    int at = from;
    while (at < text.length() && !text.startsWith("{}", at) && !text.startsWith("{*}", at)) {
      literal.append(text.charAt(at));
      at += text.startsWith("{{", at) || text.startsWith("}}", at) ? 2 : 1;
    }
    return at;
  }
}
