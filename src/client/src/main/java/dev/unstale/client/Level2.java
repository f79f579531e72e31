package dev.unstale.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.unstale.protocol.Command;
import dev.unstale.protocol.RedisFailure;
import dev.unstale.protocol.RedisKeys;
import dev.unstale.protocol.Script;
import dev.unstale.protocol.StoredEntry;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One cache's commands to Redis; each method is one round trip, and may throw {@link RedisFailure}.
 * A look usually offers a lease too, so that a miss needs no second trip to take one.
 */
final class Level2<V> {

  /** The bytes that end an attempt's lease or claim, where none delete the key. */
  record Swap(Attempt<?, ?> attempt, byte[] bytes, long ttlMillis) {}

  private record Question(
      Leg.@Nullable Answer lease,
      Leg.Answer data,
      Leg.@Nullable Answer fence,
      List<Leg.Answer> tags) {}

  static final long KEEP_TTL = 0;

  private static final Script SWAP = Script.load(Level2.class, "swap.lua");
  private static final int VERSION_DIGITS = 19;
  private static final int TOKEN_LENGTH = 16;
  private static final long TRIP_BYTES = 16 << 20;
  private static final long SMALL_BYTES = TRIP_BYTES / BulkReader.PAGE_KEYS;

  private final Policy<V> policy;
  private final Nodes nodes;
  private final Tokens tokens;
  private final Ticker ticker;
  private final long leaseMillis;
  private final long tagMillis;

  /** The mean size of the values last seen. Until there is one, they are taken to be large. */
  private volatile long valueBytes = 1 << 20;

  Level2(Policy<V> policy, Nodes nodes, Tokens tokens, Ticker ticker) {
    this.policy = policy;
    this.nodes = nodes;
    this.tokens = tokens;
    this.ticker = ticker;
    this.leaseMillis = policy.leaseTime().toMillis();
    this.tagMillis = policy.ttl().toMillis() + leaseMillis;
  }

  /** Redis sends nothing until it has built a whole reply, so a huge one would time out. */
  int keysPerLook() {
    return (int) Math.max(1, TRIP_BYTES / valueBytes);
  }

  List<Sighting> look(List<? extends Attempt<?, V>> attempts) {
    Trip trip = nodes.trip();
    List<Question> questions = new ArrayList<>(attempts.size());
    Set<String> offeredTags = new HashSet<>();
    for (Attempt<?, V> attempt : attempts) {
      questions.add(ask(trip, attempt, offeredTags));
    }
    trip.run();
    long now = ticker.now();
    List<Sighting> sightings = new ArrayList<>(attempts.size());
    long bytes = 0;
    for (Question question : questions) {
      sightings.add(sighting(question, now));
      byte[] data = question.data().bytes();
      bytes += data == null ? 0 : data.length;
    }
    learn(bytes / questions.size());
    return sightings;
  }

  /** For each swap, whether its key and its tags were still as the attempt had seen them. */
  List<Boolean> swap(List<Swap> swaps) {
    Trip trip = nodes.trip();
    Set<String> extended = new HashSet<>();
    List<Question> questions = new ArrayList<>(swaps.size());
    for (Swap swap : swaps) {
      Attempt<?, ?> attempt = swap.attempt();
      for (String tag : attempt.address.tags()) {
        if (extended.add(tag)) {
          trip.write(tag, Command.of("PEXPIRE", tag, tagMillis, "GT"));
        }
      }
      Leg.Answer done = swap(trip, attempt, attempt.token, swap.bytes(), swap.ttlMillis());
      questions.add(new Question(null, done, null, readTags(trip, attempt.address)));
    }
    trip.run();
    List<Boolean> stored = new ArrayList<>(swaps.size());
    long bytes = 0;
    for (int i = 0; i < swaps.size(); i++) {
      bytes += swaps.get(i).bytes().length;
      Question question = questions.get(i);
      if (question.data().isError()) {
        throw new RedisFailure("Redis refused to store a value");
      }
      String tagTokens = swaps.get(i).attempt().tagTokens;
      stored.add(question.data().isOne() && Objects.equals(joined(question.tags()), tagTokens));
    }
    learn(bytes / swaps.size());
    return stored;
  }

  /** It rises at once and falls by steps, since a lease or an absence says little of the values. */
  private void learn(long meanBytes) {
    long next = Math.max(SMALL_BYTES, Math.max(meanBytes, valueBytes / 4));
    if (next != valueBytes) {
      valueBytes = next;
    }
  }

  private Question ask(Trip trip, Attempt<?, V> attempt, Set<String> offeredTags) {
    String name = attempt.address.name();
    Leg.Answer lease =
        attempt.wantsLease && attempt.offersLease ? offerLease(trip, attempt, offeredTags) : null;
    Leg.Answer data = trip.read(name);
    // After the lease: from here on, whatever raises the fence also voids the lease.
    Leg.Answer fence =
        policy.versionOf() == null ? null : trip.read(RedisKeys.fence(name, trip.clustered()));
    return new Question(
        lease, data, fence, policy.pushed() ? List.of() : readTags(trip, attempt.address));
  }

  private Leg.Answer offerLease(Trip trip, Attempt<?, V> attempt, Set<String> offeredTags) {
    if (attempt.lacksTags) {
      for (String tag : attempt.address.tags()) {
        if (offeredTags.add(tag)) {
          trip.write(tag, Command.of("SET", tag, tokens.next(), "NX", "PX", tagMillis));
        }
      }
    }
    StoredEntry claim = attempt.claim;
    if (claim != null) {
      StoredEntry claimed = claim.claimed(attempt.token, attempt.seenAtMillis);
      return swap(trip, attempt, claim.token(), claimed.toBytes(), KEEP_TTL);
    }
    String name = attempt.address.name();
    byte[] lease = StoredEntry.lease(attempt.token).toBytes();
    return attempt.replaces == null
        ? trip.write(name, Command.of("SET", name, lease, "NX", "PX", leaseMillis))
        : swap(trip, attempt, attempt.replaces, lease, leaseMillis);
  }

  private static Leg.Answer swap(
      Trip trip, Attempt<?, ?> attempt, String expected, byte[] bytes, long ttlMillis) {
    String name = attempt.address.name();
    return trip.write(name, Command.script(SWAP, List.of(name), expected, bytes, ttlMillis));
  }

  private static List<Leg.Answer> readTags(Trip trip, Address<?> address) {
    List<Leg.Answer> answers = new ArrayList<>(address.tags().size());
    for (String tag : address.tags()) {
      answers.add(trip.read(tag));
    }
    return answers;
  }

  private static Sighting sighting(Question question, long now) {
    long upto = question.data().localUpto(now);
    boolean swept = question.data().isSwept();
    for (Leg.Answer tag : question.tags()) {
      upto = Math.min(upto, tag.localUpto(now));
      swept |= tag.isSwept();
    }
    return new Sighting(
        question.data().bytes(),
        joined(question.tags()),
        fence(question),
        upto,
        swept,
        question.lease() != null && question.lease().isError(),
        question.data().clock());
  }

  private static @Nullable String joined(List<Leg.Answer> tags) {
    byte[] joined = new byte[tags.size() * (TOKEN_LENGTH + 1)];
    int end = 0;
    for (Leg.Answer tag : tags) {
      byte[] token = tag.bytes();
      if (token == null || token.length != TOKEN_LENGTH) {
        return null;
      }
      System.arraycopy(token, 0, joined, end, TOKEN_LENGTH);
      end += TOKEN_LENGTH;
      joined[end++] = ',';
    }
    return end == 0 ? null : new String(joined, 0, end - 1, ISO_8859_1);
  }

  /** While a slot moves, its fence may be read before the lease is taken: then nothing passes. */
  private static long fence(Question question) {
    Leg.Answer fence = question.fence();
    Leg.Answer lease = question.lease();
    if (fence == null) {
      return Sighting.NO_FENCE;
    }
    return lease != null && lease.wasRedirected() && !fence.wasRedirected()
        ? Long.MAX_VALUE
        : version(fence.bytes());
  }

  private static long version(byte @Nullable [] fence) {
    try {
      return fence == null
          ? Sighting.NO_FENCE
          : Long.parseLong(new String(fence, 0, VERSION_DIGITS, ISO_8859_1));
    } catch (NumberFormatException | IndexOutOfBoundsException malformed) {
      return Long.MAX_VALUE;
    }
  }
}
