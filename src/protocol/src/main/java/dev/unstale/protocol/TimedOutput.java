package dev.unstale.protocol;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Gives writes the timeout that Java's sockets have only for reads. */
final class TimedOutput extends OutputStream {
  /** So few bytes fit the kernel's buffer: they cannot block, and need no timer. */
  private static final int UNTIMED_BYTES = 4096;

  private static final int CHUNK_BYTES = 128 * 1024;

  private final OutputStream out;
  private final Duration timeout;
  private final Runnable abort;
  private long unansweredBytes;

  TimedOutput(OutputStream out, Duration timeout, Runnable abort) {
    this.out = out;
    this.timeout = timeout;
    this.abort = abort;
  }

  /** Notes that the server has answered, and so has read, all that was written. */
  void answered() {
    unansweredBytes = 0;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    unansweredBytes += length;
    if (unansweredBytes <= UNTIMED_BYTES) {
      out.write(bytes, offset, length);
      return;
    }
    for (int done = 0; done < length; done += CHUNK_BYTES) {
      writeTimed(bytes, offset + done, Math.min(CHUNK_BYTES, length - done));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the timer's only result is the abort
  private void writeTimed(byte[] bytes, int offset, int length) throws IOException {
    CompletableFuture<Boolean> inTime = new CompletableFuture<>();
    inTime
        .completeOnTimeout(false, timeout.toMillis(), MILLISECONDS)
        .thenAccept(
            written -> {
              if (!written) {
                abort.run();
              }
            });
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      throw inTime.isDone() ? new SocketTimeoutException("Write timed out") : e;
    } finally {
      inTime.complete(true);
    }
  }
}
