package dev.unstale.relay.model;

/** A server that the relay cannot work without. */
public enum Dependency {
  POSTGRES,
  REDIS
}
