package dev.unstale.testkit;

import java.util.concurrent.Callable;

/** Spares tests and their lambdas the checked exceptions, which would only fail them anyway. */
final class Unchecked {
  private Unchecked() {}

  interface Action {
    void run() throws Exception;
  }

  static <T> T get(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  static void run(Action action) {
    get(
        () -> {
          action.run();
          return true;
        });
  }
}
