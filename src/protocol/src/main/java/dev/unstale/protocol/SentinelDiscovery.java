package dev.unstale.protocol;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Asks all sentinels at once and believes the one with the highest configuration epoch, so that
 * neither a dead sentinel nor one that missed a failover matters.
 */
final class SentinelDiscovery {
  private static final long WAIT_FOR_MAJORITY_MILLIS = 500;
  private static final long WAIT_FOR_REST_MILLIS = 50;

  private record Answer(Endpoint primary, long epoch) {}

  private final RedisUrl url;
  private final NodePools pools;

  SentinelDiscovery(RedisUrl url, NodePools pools) {
    this.url = url;
    this.pools = pools;
  }

  Topology discover() {
    CompletionService<Answer> pending = new ExecutorCompletionService<>(Background.THREADS);
    url.endpoints().forEach(sentinel -> pending.submit(() -> ask(sentinel)));
    List<Answer> answers = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    int asked = url.endpoints().size();
    for (int i = 0; i < asked; i++) {
      try {
        long patience =
            answers.size() > asked / 2 ? WAIT_FOR_REST_MILLIS : WAIT_FOR_MAJORITY_MILLIS;
        Future<Answer> next =
            answers.isEmpty() ? pending.take() : pending.poll(patience, MILLISECONDS);
        if (next == null) {
          break;
        }
        answers.add(next.get());
      } catch (ExecutionException e) {
        problems.add(
            e.getCause() instanceof RedisFailure cause ? cause.getMessage() : e.toString());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new RedisFailure("Interrupted while asking the sentinels of " + url, e);
      }
    }
    return answers.stream()
        .max(Comparator.comparingLong(Answer::epoch))
        .map(newest -> Topology.single(newest.primary()))
        .orElseThrow(
            () -> new RedisFailure("No sentinel named a primary. " + String.join("; ", problems)));
  }

  /** SENTINEL MASTER has the epoch, but keeps the old address until a failover's very end. */
  private Answer ask(Endpoint sentinel) {
    String master = url.masterName();
    List<Command> questions =
        List.of(
            Command.of("SENTINEL", "MASTER", master),
            Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", master));
    List<@Nullable Object> replies = pools.of(sentinel).call(questions);
    Object state = Replies.orThrow(sentinel, "SENTINEL MASTER " + master, replies.get(0));
    List<?> address =
        Replies.list(Replies.orThrow(sentinel, "SENTINEL GET-MASTER-ADDR-BY-NAME", replies.get(1)));
    return new Answer(
        new Endpoint(Replies.text(address.get(0)), Integer.parseInt(Replies.text(address.get(1)))),
        Long.parseLong(Replies.fields(state).getOrDefault("config-epoch", "0")));
  }
}
