import { setTimeout as sleep } from 'node:timers/promises';
import { Redis, orThrow } from './redis.js';

const MAX_ENTRIES = 10_000;
const BLOCK_MS = 1000;

/** One cache's values in this process, kept right by the relay's stream. */
export class Level1 {
  /** All that committed before this local time has been dropped from here. */
  upto = -Infinity;

  #slots = new Map();
  #prefixes = [];
  #tagKey;
  #stream;
  #redis;
  #closed = false;

  constructor({ redisUrl, timeoutMs, target, tagKey }) {
    this.#tagKey = tagKey;
    this.#stream = `unstale:${target}:evictions`;
    this.#redis = new Redis(redisUrl, BLOCK_MS + timeoutMs);
    this.#run();
  }

  find(key) {
    return this.#slots.get(key);
  }

  /** Lists a search that is about to begin. An eviction unlists it, and with it what it finds. */
  register(key) {
    const slot = {};
    this.#slots.delete(key);
    if (!this.#isSwept(key)) this.#slots.set(key, slot);
    if (this.#slots.size > MAX_ENTRIES) this.drop(this.#slots.keys().next().value);
    return slot;
  }

  /** Drops a key; if a slot is given, only while it is still that slot's. */
  drop(key, slot = this.#slots.get(key)) {
    if (this.#slots.get(key) === slot) this.#slots.delete(key);
  }

  close() {
    this.#closed = true;
    this.#redis.close();
  }

  async #run() {
    while (!this.#closed) {
      await this.#follow().catch(() => {
        this.#slots.clear();
        return sleep(250);
      });
    }
  }

  /** Returns when the stream's ids have gone back, and throws when the connection is lost. */
  async #follow() {
    let last = await this.#newest();
    this.#slots.clear();
    if (last) await this.#apply([last]);

    while (!this.#closed) {
      const { replies } = await this.#redis.send(['XREAD', 'BLOCK', BLOCK_MS, 'STREAMS', this.#stream, last?.id ?? '0-0']);
      const entries = orThrow(replies[0])?.[0][1].map(parse) ?? [];
      if (entries.length === 0 && (await this.#newest())?.id !== last?.id) return;
      for (const entry of entries) {
        if (entry.epoch !== last?.epoch || entry.seq !== last.seq + 1) this.#slots.clear();
        last = entry;
      }
      if (entries.length > 0) await this.#apply(entries);
    }
  }

  async #newest() {
    const { replies } = await this.#redis.send(['XREVRANGE', this.#stream, '+', '-', 'COUNT', 1]);
    return orThrow(replies[0]).map(parse)[0];
  }

  async #apply(entries) {
    for (const { keys, prefixes } of entries) {
      this.#prefixes = prefixes;
      if (keys.includes(this.#tagKey)) this.#slots.clear();
      keys.forEach((key) => this.drop(key));
      if (prefixes.length > 0) {
        [...this.#slots.keys()].filter((key) => this.#isSwept(key)).forEach((key) => this.drop(key));
      }
    }
    const { local } = await this.#redis.send();
    this.upto = local(entries.at(-1).upto);
  }

  #isSwept(key) {
    return this.#prefixes.some((prefix) => key.startsWith(prefix) || this.#tagKey.startsWith(prefix));
  }
}

/** Throws on a malformed entry, which drops all of L1. */
function parse([id, list]) {
  const field = (name) => list.find((_, i) => i % 2 === 1 && list[i - 1] === name);
  return {
    id,
    epoch: field('epoch'),
    seq: Number(field('seq')),
    keys: JSON.parse(field('keys')),
    prefixes: JSON.parse(field('prefixes')),
    upto: Number(field('upto')),
  };
}
