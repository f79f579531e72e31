import { Level1 } from './level1.js';
import { Level2 } from './level2.js';

const L1_TTL_MS = 60_000;
const MAX_TRAIL_MS = 500;

/** A two-level cache by docs/protocol.md, for one Redis server and a relay with no key-prefix. */
export class Cache {
  #name;
  #load;
  #maxStalenessMs;
  #level1;
  #level2;

  /** `load(id)` reads the committed value from the database, or null if there is none. */
  constructor(name, load, { redisUrl, target = 'default', ttlMs = 600_000, maxStalenessMs = 10_000, timeoutMs = 1000 }) {
    const options = { redisUrl, target, ttlMs, maxStalenessMs, timeoutMs, tagKey: `unstale:tag:cache:${name}` };
    this.#name = name;
    this.#load = load;
    this.#maxStalenessMs = maxStalenessMs;
    this.#level1 = new Level1(options);
    this.#level2 = new Level2(options);
  }

  /** Returns `{value, from}`, where `from` is 'l1', 'redis' or 'database'. */
  async get(id) {
    const key = this.#key(id);
    const upto = this.#level1.upto;
    const found = this.#level1.find(key);
    if (found?.known && this.#isServable(found.known, upto)) return { value: found.known.value, from: 'l1' };
    if (found?.search) return found.search;

    const slot = this.#level1.register(key);
    slot.search = this.#search(id, key, upto)
      .then(({ from, keep, ...known }) => {
        if (keep) slot.known = { ...known, expiresAt: performance.now() + L1_TTL_MS };
        return { value: known.value, from };
      })
      .finally(() => {
        slot.search = null;
        if (!slot.known) this.#level1.drop(key, slot);
      });
    return slot.search;
  }

  /** Writes the outbox row. Call it inside the transaction that changes the data. */
  evict(transaction, id) {
    return transaction.query('INSERT INTO unstale.outbox (cache_key, again) VALUES ($1, false)', [this.#key(id)]);
  }

  /** Call it after the commit, to read your own write before the relay has applied it. */
  async evictNow(id) {
    await this.#level2.delete(this.#key(id)).catch(() => {});
    this.#level1.drop(this.#key(id));
  }

  close() {
    this.#level1.close();
    this.#level2.close();
  }

  #key(id) {
    return `${this.#name}:${id}`;
  }

  #isServable({ asOf, vouchedFrom, expiresAt }, upto) {
    const now = performance.now();
    return now < expiresAt && now - (upto >= vouchedFrom ? upto : asOf) <= this.#maxStalenessMs;
  }

  /** Redis never fails a read: without it, the value is loaded into L1 only. */
  async #search(id, key, uptoBefore) {
    const { hit, lease, swept } = await this.#level2.look(key).catch(() => ({}));
    if (hit) {
      const vouchedFrom = hit.asOf >= uptoBefore - MAX_TRAIL_MS ? performance.now() : Infinity;
      return { ...hit, vouchedFrom, from: 'redis', keep: true };
    }

    const startedAt = performance.now();
    let value;
    try {
      value = await this.#load(id);
    } catch (error) {
      if (lease) await this.#level2.release(lease).catch(() => {});
      throw error;
    }
    const overtaken = lease && !(await this.#level2.fill(lease, value).catch(() => true));
    return { value, asOf: startedAt, vouchedFrom: startedAt, from: 'database', keep: !swept && !overtaken };
  }
}
