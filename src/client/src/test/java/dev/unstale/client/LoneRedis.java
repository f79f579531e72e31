package dev.unstale.client;

import dev.unstale.testkit.RedisServer;

/** One Redis with no relay, for all tests of the JVM that do not stop it. */
final class LoneRedis {

  static final RedisServer SERVER = RedisServer.start();
  static final String URL = SERVER.url();

  private LoneRedis() {}
}
