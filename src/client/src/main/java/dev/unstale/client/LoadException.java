package dev.unstale.client;

/** A loader threw a checked exception, or the wait for a value was interrupted: see the cause. */
public final class LoadException extends RuntimeException {

  private static final long serialVersionUID = 1;

  private LoadException(String cache, Exception cause) {
    super("Cache \"" + cache + "\" could not load a value: " + cause, cause);
  }

  /** Unchecked exceptions reach the caller as they are. */
  static RuntimeException unchecked(String cache, Exception cause) {
    if (cause instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return cause instanceof RuntimeException runtime ? runtime : new LoadException(cache, cause);
  }
}
