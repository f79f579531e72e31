package dev.unstale.protocol;

/** Where a server listens. An IPv6 host is held without its brackets. */
public record Endpoint(String host, int port) {
  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
