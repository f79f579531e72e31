package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command or script call for {@link RedisRouter}. */
public final class Command {
  private final String name;
  private final List<byte[]> args;
  private final @Nullable Script script;

  private Command(String name, List<byte[]> args, @Nullable Script script) {
    this.name = name;
    this.args = args;
    this.script = script;
  }

  /** A command. Each argument is a byte[], a String or a number. */
  public static Command of(String name, Object... args) {
    List<byte[]> encoded = new ArrayList<>(args.length);
    for (Object arg : args) {
      encoded.add(encode(arg));
    }
    return new Command(name, encoded, null);
  }

  /** A script call, by digest while Redis knows the script. Arguments are as for {@link #of}. */
  public static Command script(Script script, List<String> keys, Object... args) {
    List<byte[]> encoded = new ArrayList<>(2 + keys.size() + args.length);
    encoded.add(encode(script.sha()));
    encoded.add(encode(keys.size()));
    keys.forEach(key -> encoded.add(encode(key)));
    for (Object arg : args) {
      encoded.add(encode(arg));
    }
    return new Command("EVALSHA", encoded, script);
  }

  String name() {
    return name;
  }

  void sendTo(NodeConnection connection) {
    connection.send(name, args);
  }

  /** Returns the same call with the script's source, which also makes Redis remember it. */
  Command withSource() {
    if (script == null) {
      return this;
    }
    List<byte[]> encoded = new ArrayList<>(args);
    encoded.set(0, encode(script.source()));
    return new Command("EVAL", encoded, null);
  }

  private static byte[] encode(Object arg) {
    if (arg instanceof byte[] bytes) {
      return bytes;
    }
    if (arg instanceof String || arg instanceof Number) {
      return arg.toString().getBytes(UTF_8);
    }
    throw new IllegalArgumentException("Not a Redis argument: " + arg.getClass().getName());
  }
}
