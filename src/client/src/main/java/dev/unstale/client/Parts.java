package dev.unstale.client;

/** What the steps of one cache's read path share. */
record Parts<V>(
    Policy<V> policy,
    Ticker ticker,
    Announcements announcements,
    OwnWrites ownWrites,
    Nesting nesting,
    Freshness<V> freshness,
    Counters counters,
    Tokens tokens,
    CountedCodec<V> codec,
    LastKnown<V> lastKnown,
    Level1<V> level1,
    Level2<V> level2) {

  static <V> Parts<V> wire(Policy<V> policy, KeySpace<?> keys, Shared shared) {
    Counters counters = new Counters();
    Tokens tokens = new Tokens();
    LastKnown<V> lastKnown = new LastKnown<>(policy, shared.announcements());
    Level1<V> level1 = new Level1<>(policy, keys, lastKnown);
    shared.announcements().subscribe(level1);
    return new Parts<>(
        policy,
        shared.ticker(),
        shared.announcements(),
        shared.ownWrites(),
        shared.nesting(),
        new Freshness<>(policy, shared.maxStaleness()),
        counters,
        tokens,
        new CountedCodec<>(policy, counters),
        lastKnown,
        level1,
        new Level2<>(policy, shared.nodes(), tokens, shared.ticker()));
  }
}
