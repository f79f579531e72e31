import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis, orThrow } from './redis.js';

const SWAP = readFileSync(
  new URL('../../src/client/src/main/resources/dev/unstale/client/swap.lua', import.meta.url),
  'utf8',
);
const TOKEN = /^unstale1 [LVA] ([0-9a-f]{16}) /;
const ENTRY = /^unstale1 ([LVA]) [0-9a-f]{16} (\d+) \d+ (\d+) (\S+)\n(.*)$/s;
const LEASE_MS = 30_000;
const MAX_WAIT_MS = 3000;
const MAX_ROUNDS = 4;
const ABSENT_TTL_MS = 10_000;

const newToken = () => randomBytes(8).toString('hex');
const swap = (key, expected, bytes, ttlMs) => ['EVAL', SWAP, 1, key, expected, bytes, ttlMs];

/** One cache's entries in Redis. Values are JSON, of schema 0, with no tag but the cache's own. */
export class Level2 {
  #redis;
  #options;

  constructor(options) {
    this.#redis = new Redis(options.redisUrl, options.timeoutMs);
    this.#options = options;
  }

  /**
   * Returns `{hit}`, or what to do with a load: `{lease}` to fill, `{swept}` to cache nothing, and
   * `{}` to keep it in L1 only.
   */
  async look(key) {
    const { target, tagKey, ttlMs, maxStalenessMs } = this.#options;
    const token = newToken();
    const lease = `unstale1 L ${token} 0 0 0 -\n`;
    const take = ['SET', key, lease, 'NX', 'PX', LEASE_MS];
    const deadline = performance.now() + MAX_WAIT_MS;

    let write = take;
    for (let rounds = 0; rounds < MAX_ROUNDS; rounds++) {
      const { replies, now, local } = await this.#redis.send(write, ['MGET', `unstale:${target}:upto`, key, tagKey]);
      const [uptoText, stored, tagToken] = orThrow(replies[1]);
      const { upto, prefixes } = parseUpto(uptoText);
      const swept = prefixes.some((prefix) => key.startsWith(prefix) || tagKey.startsWith(prefix));

      if (stored === lease) {
        if (tagToken !== null) return { swept, lease: { key, token, loadedAt: now, tagToken } };
        write = ['SET', tagKey, newToken(), 'NX', 'PX', ttlMs + LEASE_MS];
        continue;
      }
      if (swept) return { swept };

      const [, kind, loadedAt, schema, tagTokens, payload] = ENTRY.exec(stored ?? '') ?? [];
      if (kind === 'L') {
        if (performance.now() > deadline) return {};
        await sleep(10);
        write = take;
        rounds--; // Waiting has its own limit.
        continue;
      }
      const asOf = Math.max(...[Number(loadedAt), upto].map((time) => (time <= now ? time : 0)));
      if (kind && tagTokens === tagToken && now - asOf <= maxStalenessMs) {
        if (schema !== '0') return {};
        const value = kind === 'A' ? null : parseJson(payload);
        if (value !== undefined) return { hit: { value, asOf: local(asOf) } };
      }
      write = swap(key, TOKEN.exec(stored ?? '')?.[1] ?? '', lease, LEASE_MS);
    }
    return {};
  }

  /** Swaps the lease for the value. False if an eviction overtook the load. */
  async fill({ key, token, loadedAt, tagToken }, value) {
    const { tagKey, ttlMs } = this.#options;
    const [kind, payload, lifeMs] = value === null ? ['A', '', ABSENT_TTL_MS] : ['V', JSON.stringify(value), ttlMs];
    const { replies } = await this.#redis.send(
      ['PEXPIRE', tagKey, ttlMs + LEASE_MS, 'GT'],
      swap(key, token, `unstale1 ${kind} ${token} ${loadedAt} 0 0 ${tagToken}\n${payload}`, lifeMs),
      ['MGET', tagKey],
    );
    return replies[1] === 1 && replies[2][0] === tagToken;
  }

  release({ key, token }) {
    return this.#redis.send(swap(key, token, '', 0));
  }

  delete(key) {
    return this.#redis.send(['UNLINK', key]);
  }

  close() {
    this.#redis.close();
  }
}

function parseUpto(text) {
  const [, upto, list] = /^(\d+) (\[.*\])$/s.exec(text ?? '') ?? [];
  const prefixes = parseJson(list);
  return prefixes ? { upto: Number(upto), prefixes } : { upto: 0, prefixes: [] };
}

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
